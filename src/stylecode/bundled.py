"""Where the configs and data that ship with stylecode are: in the wheel, or atop a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
CONFIGS = ROOT / "configs"
DATA = ROOT / "data"
