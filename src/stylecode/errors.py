"""The one error that bad input raises, and how its message may quote the input."""

import re
from collections.abc import Iterable

# What is the user's own in a message: the file that it starts with, quoted text, and commands.
_LEFT_ALONE = (
    r"^.*?(?=: (?:cannot be (?:read|written)|no such file))"
    r"|^(?!--[a-z-]+[ :])(?:(?![.:,] ).)*\.[A-Za-z]\w*(?=[:,] | \()"
    r"""|(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`)"""
)
# A value after an option, if not in quotes: INPUT=x, COLUMN:x, capitals, "none" or a number.
_VALUE = r"\w+[=:][^\s,]*[^\s,.]|[A-Z]+|none|\d+(?:\.\d+)?"
_OPTION = re.compile(
    rf"{_LEFT_ALONE}|(?<![^\s(])--(?P<name>[a-z][a-z1-]*)(?![\w/-]|\.\w)"
    rf"(?: (?:'(?P<quoted>[^']*)'|(?P<bare>{_VALUE})(?!\w)))?"
)


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the way out.

    Messages are written with the command line's options, as `message` keeps them. As a string, the
    error names Python's arguments in their stead.
    """

    @property
    def message(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return _OPTION.sub(_as_keyword, self.message)


def _as_keyword(option: re.Match[str]) -> str:
    if option["name"] is None:
        return option[0]
    name, value = option["name"].replace("-", "_"), option["quoted"] or option["bare"]
    name = "names" if name == "name" else name
    if value is None:
        return f"`{name}`"
    if own := re.fullmatch(r"(\w+)=(.+)", value):
        return f"{name}={{{own[1]!r}: {own[2]!r}}}"
    is_literal = re.fullmatch(r"[A-Z]+|[\d.]+", option["bare"] or "")
    return f"{name}={value}" if is_literal else f"{name}={value!r}"


def quoted(value: str) -> str:
    """Quote an id, a code or a name. Anything longer may be note text, and logs are widely read."""
    words = len(value.split())
    if len(value) > (80 if words < 2 else 40) or words > 3:
        return f"<{len(value):,} characters of text>"
    return repr(value)


def some(values: Iterable[str], total: int, limit: int = 3) -> str:
    """Quote the first few of `total` values."""
    shown = [quoted(value) for value, _ in zip(values, range(limit), strict=False)]
    return ", ".join(shown) + (", ..." if total > len(shown) else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
