"""The one error that bad input raises, and how its message may quote the input."""

import re
from collections.abc import Iterable

# An option in a message, with its value: in quotes, in capitals, "none", or after "INPUT=".
_OPTION = re.compile(
    r"(?<![\w'\"/-])--([a-z][a-z1-]*)"
    r"(?: (?:'([^']*)'|((?:\w+=[^\s,]*[^\s,.]|[A-Z]+(?::[A-Z]+)?|none|\d+)(?!\w))))?"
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
    name, value = option[1].replace("-", "_"), option[2] or option[3]
    name = "names" if name == "name" else name
    if value is None:
        return f"`{name}`"
    if own := re.fullmatch(r"(\w+)=(.+)", value):
        return f"{name}={{{own[1]!r}: {own[2]!r}}}"
    return f"{name}={value}" if re.fullmatch(r"[A-Z]+|\d+", value) else f"{name}={value!r}"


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
