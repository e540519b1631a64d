"""Score clinical coders on the scale of human agreement, and split error from style.

Every command is a function here. Each is imported on first use, so that the command line and the
functions that take plain figures start without numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stylecode.errors import InputError
from stylecode.version import VERSION

if TYPE_CHECKING:
    from stylecode.api.agreeing import agree, describe
    from stylecode.api.comparing import compare, explain
    from stylecode.api.figures import ceiling, split
    from stylecode.api.folders import fetch, init
    from stylecode.api.pooling import pool
    from stylecode.api.scoring import score
    from stylecode.experiment.profiler import profile
    from stylecode.experiment.runner import run
    from stylecode.render.formats import formatted
    from stylecode.render.page import report
    from stylecode.render.sheets import worksheet
    from stylecode.tables.claims import verify
    from stylecode.tables.engine import table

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
    "agree": "api.agreeing",
    "ceiling": "api.figures",
    "compare": "api.comparing",
    "describe": "api.agreeing",
    "explain": "api.comparing",
    "fetch": "api.folders",
    "formatted": "render.formats",
    "init": "api.folders",
    "pool": "api.pooling",
    "profile": "experiment.profiler",
    "report": "render.page",
    "run": "experiment.runner",
    "score": "api.scoring",
    "split": "api.figures",
    "table": "tables.engine",
    "verify": "tables.claims",
    "worksheet": "render.sheets",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'stylecode' has no attribute {name!r}")
        return getattr(import_module(f"stylecode.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
