"""How a result shows itself in Python: at the prompt, and in a notebook."""

import textwrap

from stylecode.core.result import Result
from stylecode.render.formats import footer, printable
from stylecode.render.views import view
from stylecode.render.writers import html


def in_brief(result: Result) -> str:
    """The result's type and its first paragraph."""
    first = next((block for block in view(result) if isinstance(block, str)), "")
    return f"<{type(result).__name__}: {printable(textwrap.shorten(first, 200))}>"


def in_notebook(result: Result) -> str:
    return html.write(view(result), footer(result))
