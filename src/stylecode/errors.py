"""The one error that bad input raises, and how its message may quote the input."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message gives the place, the cause and the way out."""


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
