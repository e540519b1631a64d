"""How inputs are read and matched: the options that all commands share, each defined once.

The command line's options, the keys of YAML files, the functions' documentation, the signature and
the rule for what may be pooled all derive from the fields of `Settings`.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Annotated, Any, TypeAlias, get_args

from stylecode.core import scale
from stylecode.core.codes import Level
from stylecode.core.scale import Typed
from stylecode.errors import InputError

# A path, "-" for standard input, a mapping of id to codes, a list of records, or a DataFrame.
Source: TypeAlias = Any
# One choice for every input, or a mapping from an input's role ("gold", "pred", "second") or its
# position (1, 2, ...) to its own choice. The key "" stands for all other inputs.
Choice: TypeAlias = Typed | Sequence[Typed] | Mapping[Any, Typed | Sequence[Typed]] | None
CUTOFFS = "threshold", "top_k"


@dataclass(frozen=True)
class Option:
    """What a setting is, beyond its name."""

    help: str
    takes: str = ""  # what the help shows for its value; "" for a switch
    per_input: bool = False  # an input can have a value of its own: "pred=NAME"
    repeats: bool = False  # an input can have several values
    adds: bool = False  # an input's own values add to those for all, and do not replace them
    private: bool = False  # its value may name a patient, so the signature has only a digest
    must_match: bool = False  # scores that differ in it do not pool


@dataclass(frozen=True, kw_only=True)
class Settings:
    level: Annotated[
        Level,
        Option(
            "Compare whole codes (the default), 3-character categories, or chapters.",
            "|".join(get_args(Level)),
            must_match=True,
        ),
    ] = "code"
    codes: Annotated[
        Source, Option("Count only the codes on this list.", "FILE", must_match=True)
    ] = None
    encounters: Annotated[
        Source, Option("Use exactly the encounters on this list.", "FILE", must_match=True)
    ] = None
    strict: Annotated[bool, Option("Fail unless all inputs have the same encounters.")] = False
    shared: Annotated[bool, Option("Keep only the encounters that every input has.")] = False
    cluster: Annotated[
        str | None,
        Option(
            "The column whose values are the units of intervals and tests, or 'none'. By default "
            "gold's patient column, if patients repeat.",
            "COLUMN",
        ),
    ] = None
    id_column: Annotated[
        Choice,
        Option(
            "The column, or columns, that name an encounter.", "NAME", per_input=True, repeats=True
        ),
    ] = None
    code_column: Annotated[
        Choice,
        Option(
            "The columns of codes: names, or a pattern such as 'DX*'.",
            "NAME",
            per_input=True,
            repeats=True,
        ),
    ] = None
    score_column: Annotated[
        Choice,
        Option(
            "The column with a score beside each code, or 'none'.",
            "NAME",
            per_input=True,
            repeats=True,
        ),
    ] = None
    coder_column: Annotated[
        Choice, Option("The column that says whose codes a row holds.", "NAME", per_input=True)
    ] = None
    ignore_column: Annotated[
        Choice,
        Option("A column that changes nothing.", "NAME", per_input=True, repeats=True, adds=True),
    ] = None
    where: Annotated[
        Choice,
        Option(
            "Read only the rows with this value, which may be a pattern.",
            "COLUMN:VALUE",
            per_input=True,
            repeats=True,
            adds=True,
            private=True,
        ),
    ] = None
    header: Annotated[
        Choice, Option("The header's line or row, or 'none'.", "ROW", per_input=True)
    ] = None
    sheet: Annotated[Choice, Option("The sheet of a workbook.", "NAME", per_input=True)] = None
    extract: Annotated[
        bool, Option("Find the codes in prose, such as a model's replies.", must_match=True)
    ] = False
    ranked: Annotated[
        bool, Option("A system's codes are listed best first, as a ranking.", must_match=True)
    ] = False
    threshold: Annotated[
        Choice,
        Option(
            "From a ranking, keep the codes with at least this score.",
            "SCORE",
            per_input=True,
            must_match=True,
        ),
    ] = None
    top_k: Annotated[
        Choice,
        Option(
            "From a ranking, keep each encounter's best N codes.",
            "N",
            per_input=True,
            must_match=True,
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.level not in get_args(Level):
            raise InputError(f"--level must be one of {', '.join(get_args(Level))}.")
        for typed in self._all("top_k"):
            if not typed.isdecimal() or int(typed) < 1:
                raise InputError(f"--top-k must be a whole number from 1, not {typed!r}.")
        for typed in self._all("threshold"):
            if math.isnan(scale.number(typed)):
                raise InputError(f"--threshold must be a number, not {typed!r}.")

    def given(self) -> list[str]:
        """The names of the settings that are not at their default."""
        values = {each.name: (getattr(self, each.name), each.default) for each in fields(self)}
        return [name for name, (value, default) in values.items() if not _same(value, default)]

    def by_input(self, name: str) -> dict[str, list[str]]:
        """A setting's values by role or position. The key "" holds those for every input."""
        choice = getattr(self, name)
        return {
            str(key).lower(): _texts(value)
            for key, value in (choice if isinstance(choice, Mapping) else {"": choice}).items()
            if value is not None
        }

    def values(self, name: str, role: str, position: int) -> list[str]:
        """A setting's values for one input, whose position counts from 1."""
        option, by_input = OPTIONS[name], self.by_input(name)
        found = [by_input[key] for key in (str(position), role, "") if key in by_input]
        values = [value for each in (found if option.adds else found[:1]) for value in each]
        if len(values) > 1 and not option.repeats:
            raise InputError(
                f"{flag(name)} takes one value for each input, and {role} has {len(values):,}."
            )
        return values

    def value(self, name: str, role: str, position: int) -> str | None:
        return next(iter(self.values(name, role, position)), None)

    def check_inputs(self, roles: Sequence[str]) -> None:
        """Refuse a value for an input that is not there. An audit is read later, if at all."""
        known = dict.fromkeys([*roles, *map(str, range(1, len(roles) + 1))])
        for name in (name for name, option in OPTIONS.items() if option.per_input):
            others = {"", "audit"} if name in FOR_AUDITS else {""}
            if unknown := self.by_input(name).keys() - known.keys() - others:
                raise InputError(
                    f"{flag(name)}: {min(unknown)!r} is not one of the inputs, which are "
                    f"{', '.join(known)}."
                )

    def signature(self, **resolved: object) -> dict[str, object]:
        """Every setting that can move a number, as a result's signature holds it.

        `resolved` has those whose meaning depends on the inputs, such as a list's digest.
        """
        signed: dict[str, object] = {"level": self.level}
        for name in (name for name in self.given() if name not in ("level", "strict", "shared")):
            if OPTIONS[name].per_input:
                parts = [
                    f"{key}={value}".removeprefix("=")
                    for key, values in sorted(self.by_input(name).items())
                    for value in values
                ]
                signed[name] = digest(parts) if OPTIONS[name].private else ",".join(parts)
            elif name not in resolved:
                signed[name] = getattr(self, name)
        return signed | resolved

    def _all(self, name: str) -> list[str]:
        return [value for values in self.by_input(name).values() for value in values]


OPTIONS: dict[str, Option] = {each.name: get_args(each.type)[1] for each in fields(Settings)}


def flag(name: str) -> str:
    """A setting's name on the command line."""
    return "--" + name.replace("_", "-")


def parse_by_input(typed: Iterable[Any]) -> dict[str, list[Any]]:
    """Values as they are typed, by input: "pred=NAME" is for one, and a bare NAME for all."""
    by_input: dict[str, list[Any]] = {}
    for each in typed:
        own = re.fullmatch(r"(\w+)=(.+)", each) if isinstance(each, str) else None
        key, value = own.groups() if own else ("", each)
        by_input.setdefault(key.lower(), []).append(value)
    return by_input


def digest(items: Iterable[str]) -> str:
    """A short name for a set of texts, whatever their order."""
    import hashlib  # which takes 3 ms, and most runs need no digest

    return hashlib.sha256("\n".join(sorted(set(items))).encode()).hexdigest()[:8]


def to_match(is_ranking: bool) -> list[str]:
    """The settings that scores must share to be pooled. No cut-off moves a ranking's measures."""
    names = (name for name, option in OPTIONS.items() if option.must_match)
    return [name for name in names if not (is_ranking and name in CUTOFFS)]


def mismatch(signed: Sequence[tuple[str, Mapping[str, str]]], is_ranking: bool) -> str | None:
    """What keeps some named scores from being pooled, if anything in their signatures does."""
    for (a, first), (b, second) in pairwise(signed):
        for name in to_match(is_ranking):
            ours, theirs = first.get(name), second.get(name)
            if ours != theirs and not (name == "threshold" and _is_one_share(ours, theirs)):
                return f"{a} has {name}:{ours or 'none'} and {b} has {name}:{theirs or 'none'}"
    return None


def _is_one_share(a: str | None, b: str | None) -> bool:
    """A threshold of 50% is signed as 0.5 on probabilities, and as 50 on points or by 0.1.0."""
    share, points = sorted(scale.number(each or "") for each in (a, b))
    return 0 < share <= 1 and math.isclose(100 * share, points)


def _same(value: object, default: object) -> bool:
    """Without comparing a table or an array cell by cell."""
    return value is default or (isinstance(value, str) and value == default)


def _texts(value: Any) -> list[str]:
    """One value or several. A tensor or an array without dimensions is one number."""
    if getattr(value, "ndim", None) == 0:
        return [str(value if hasattr(value, "astype") else value.item())]
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return list(map(str, value)) if is_list else [str(value)]


FOR_AUDITS = "id_column", "code_column", "coder_column", "header", "sheet", "where", "ignore_column"
