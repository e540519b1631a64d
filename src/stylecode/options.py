"""How inputs are read and matched. The names are the same on the command line and in Python."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict

from stylecode.codes import Level

# A path, "-" for standard input, a mapping of id to codes, a list of records, or a DataFrame.
Source: TypeAlias = Any
Names: TypeAlias = str | Sequence[str]
# One choice for every input, or a mapping from an input's role ("gold", "pred", "second") or its
# position ("1", "2", ...) to its own choice. The key "" stands for all other inputs.
Choice: TypeAlias = Names | Mapping[str, Names] | None


class Options(TypedDict, total=False):
    level: Level
    codes: Source
    encounters: Source
    strict: bool
    shared: bool
    id_column: Choice
    code_column: Choice
    score_column: Choice
    sheet: Choice
    threshold: float | str | None
    top_k: int | None
