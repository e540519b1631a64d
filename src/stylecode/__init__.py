"""Score clinical coders on the scale of human agreement, and split error from style.

Every command is a function here, and so is the type of its result. Each is imported on first use,
so that the command line and the functions that take plain figures start without numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stylecode.errors import InputError as InputError
from stylecode.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from stylecode.analysis.agree import Agreement as Agreement
    from stylecode.analysis.ceiling import Ceiling as Ceiling
    from stylecode.analysis.compare import Comparison as Comparison
    from stylecode.analysis.describe import Description as Description
    from stylecode.analysis.explain import Explanation as Explanation
    from stylecode.analysis.plan import Plan as Plan
    from stylecode.analysis.pool import Pool as Pool
    from stylecode.analysis.report import Report as Report
    from stylecode.analysis.score import Score as Score
    from stylecode.analysis.split import Split as Split
    from stylecode.analysis.worksheet import Worksheet as Worksheet
    from stylecode.api.agree import agree as agree
    from stylecode.api.ceiling import ceiling as ceiling
    from stylecode.api.compare import compare as compare
    from stylecode.api.describe import describe as describe
    from stylecode.api.explain import explain as explain
    from stylecode.api.fetch import fetch as fetch
    from stylecode.api.init import init as init
    from stylecode.api.plan import plan as plan
    from stylecode.api.pool import pool as pool
    from stylecode.api.profile import profile as profile
    from stylecode.api.report import report as report
    from stylecode.api.run import run as run
    from stylecode.api.score import score as score
    from stylecode.api.split import split as split
    from stylecode.api.table import table as table
    from stylecode.api.verify import verify as verify
    from stylecode.api.worksheet import worksheet as worksheet
    from stylecode.core.interval import Interval as Interval
    from stylecode.core.result import Note as Note
    from stylecode.core.result import Result as Result
    from stylecode.datasets.folders import Folder as Folder
    from stylecode.experiment.outcome import Run as Run
    from stylecode.experiment.style import Profile as Profile
    from stylecode.render.formats import formatted as formatted
    from stylecode.tables.table import Table as Table
    from stylecode.tables.verify import Verification as Verification
else:  # hidden from type checkers, which would otherwise accept any misspelt name
    _FUNCTIONS = "agree ceiling compare describe explain fetch init plan pool "
    _FUNCTIONS += "profile report run score split table verify worksheet"
    _HOMES = {name: f"api.{name}" for name in _FUNCTIONS.split()} | {
        "formatted": "render.formats",
        "Agreement": "analysis.agree",
        "Ceiling": "analysis.ceiling",
        "Comparison": "analysis.compare",
        "Description": "analysis.describe",
        "Explanation": "analysis.explain",
        "Folder": "datasets.folders",
        "Interval": "core.interval",
        "Note": "core.result",
        "Plan": "analysis.plan",
        "Pool": "analysis.pool",
        "Profile": "experiment.style",
        "Report": "analysis.report",
        "Result": "core.result",
        "Run": "experiment.outcome",
        "Score": "analysis.score",
        "Split": "analysis.split",
        "Table": "tables.table",
        "Verification": "tables.verify",
        "Worksheet": "analysis.worksheet",
    }
    __all__ = ["InputError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'stylecode' has no attribute {name!r}")
        return getattr(import_module(f"stylecode.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
