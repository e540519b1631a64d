"""What the public functions have in common: the shared keywords, and their documentation."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from stylecode.core.scale import Typed, fraction
from stylecode.core.settings import OPTIONS, Settings, Source, flag
from stylecode.errors import InputError

OPTIONS_HELP = "A YAML file of any of these shared options. Those given here replace its own."
_F = TypeVar("_F", bound=Callable[..., Any])


def settings_from(arguments: Mapping[str, Any]) -> Settings:
    """The settings among a public function's arguments, over those in its file of `options`."""
    values = {name: arguments.get(name) for name in OPTIONS}
    given: dict[str, Any] = {k: v for k, v in values.items() if v is not None and v is not False}
    if arguments.get("options") is None:
        return Settings(**given)
    if not isinstance(arguments["options"], str | os.PathLike):
        raise InputError("--options takes the path of a YAML file. Pass a mapping as keywords.")
    from stylecode.config import read_options

    return Settings(**read_options(arguments["options"]) | given)


def documented(function: _F) -> _F:
    """Add the shared keywords that a function takes to the end of its docstring."""
    takes = function.__code__.co_varnames[
        : function.__code__.co_argcount + function.__code__.co_kwonlyargcount
    ]
    about = {name: option.help for name, option in OPTIONS.items()} | {"options": OPTIONS_HELP}
    lines = "\n".join(f"{name}: {text}" for name, text in about.items() if name in takes)
    function.__doc__ = (
        f"{inspect.cleandoc(function.__doc__ or '')}\n{textwrap.indent(lines, '    ')}"
    )
    return function


def several(given: Source) -> list[Source]:
    """An argument that takes one source or a list of them, as a list. Records are one source."""
    if given is None:
        return []
    if not isinstance(given, list | tuple) or not all(map(_is_whole_source, given)):
        return [given]
    return list(given)


def _is_whole_source(item: object) -> bool:
    if isinstance(item, str | os.PathLike):
        return True
    from stylecode.read import files, names

    if isinstance(item, Mapping):
        return all(names.id_rank(str(key)) is None for key in item)
    is_table = hasattr(item, "columns") or getattr(item, "ndim", None) == 2
    return is_table or isinstance(item, files.Loaded)


def known_jaccard(jaccard: Typed | None, second: Source) -> float | None:
    if jaccard is not None and several(second):
        raise InputError("Give --second or --jaccard, not both: a second coding sets the Jaccard.")
    return None if jaccard is None else fraction(jaccard, "The Jaccard")


def refuse_settings(settings: Settings) -> None:
    """For a function that was given figures, and so reads no input."""
    for name in settings.given():
        raise InputError(f"{flag(name)} is no option for figures alone. Drop it, or give codings.")
