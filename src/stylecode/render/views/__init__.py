"""A view for each type of result: the paragraphs and tables that a reader sees."""

from importlib import import_module

from stylecode.core.result import Result
from stylecode.render.document import Block

# By the name of the type, so that a command imports only the one view that it shows.
_VIEWS = {
    "Agreement": "agree",
    "Ceiling": "ceiling",
    "Comparison": "compare",
    "Description": "describe",
    "Explanation": "explain",
    "Folder": "folders",
    "Plan": "plan",
    "Pool": "pool",
    "Profile": "profile",
    "Report": "report",
    "Run": "run",
    "Score": "score",
    "Split": "split",
    "Table": "table",
    "Verification": "verify",
    "Worksheet": "worksheet",
}


def view(result: Result) -> list[Block]:
    kind = next(each.__name__ for each in type(result).__mro__ if each.__name__ in _VIEWS)
    return list(import_module(f"{__name__}.{_VIEWS[kind]}").view(result))
