"""`init`."""

from pathlib import Path

from stylecode import bundled, outputs
from stylecode.datasets.folders import Folder, Written
from stylecode.outputs import Target


def init(folder: Target = ".") -> Folder:
    """Write out the synthetic example and the bundled configs, to edit. No file is overwritten.

    Args:
        folder: Where to write them.
    """
    found = sorted(p for root in (bundled.CONFIGS, bundled.DATA) for p in root.rglob("*.*"))
    files = {Path(folder) / path.relative_to(bundled.ROOT): path.read_bytes() for path in found}
    outputs.write_new(files)
    return Folder(files=tuple(Written(str(path)) for path in files))
