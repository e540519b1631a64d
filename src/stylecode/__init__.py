"""Score clinical coders on the scale of human agreement, and split error from style.

Every command is a function here. Each is imported on first use, so that the command line and the
functions that take plain figures start without numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stylecode.errors import InputError
from stylecode.version import VERSION

if TYPE_CHECKING:
    from stylecode.api.agree import agree
    from stylecode.api.ceiling import ceiling
    from stylecode.api.compare import compare
    from stylecode.api.describe import describe
    from stylecode.api.explain import explain
    from stylecode.api.pool import pool
    from stylecode.api.profile import profile
    from stylecode.api.report import report
    from stylecode.api.score import score
    from stylecode.api.split import split
    from stylecode.api.worksheet import worksheet
    from stylecode.datasets.folders import fetch, init
    from stylecode.experiment.runner import run
    from stylecode.render.formats import formatted
    from stylecode.tables.table import table
    from stylecode.tables.verify import verify

__version__ = VERSION
__all__ = [
    "InputError",
    "agree",
    "ceiling",
    "compare",
    "describe",
    "explain",
    "fetch",
    "formatted",
    "init",
    "pool",
    "profile",
    "report",
    "run",
    "score",
    "split",
    "table",
    "verify",
    "worksheet",
]

_HOMES = {
    "agree": "api.agree",
    "ceiling": "api.ceiling",
    "compare": "api.compare",
    "describe": "api.describe",
    "explain": "api.explain",
    "fetch": "datasets.folders",
    "formatted": "render.formats",
    "init": "datasets.folders",
    "pool": "api.pool",
    "profile": "api.profile",
    "report": "api.report",
    "run": "experiment.runner",
    "score": "api.score",
    "split": "api.split",
    "table": "tables.table",
    "verify": "tables.verify",
    "worksheet": "api.worksheet",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'stylecode' has no attribute {name!r}")
        return getattr(import_module(f"stylecode.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
