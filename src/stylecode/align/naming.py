"""What each coding of a study is called. No two share a name."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from stylecode.core.result import Input
from stylecode.errors import InputError, counted


def check(names: Sequence[str], systems: int, runs: bool) -> None:
    if names and (len(names) != systems or not all(str(name).strip() for name in names)):
        raise InputError(f"Give {counted(systems, 'name')}, one for each system.")
    if not runs and len(set(names)) != len(names):
        raise InputError(f"Give {systems} different names, one for each system.")


def named(
    inputs: Sequence[Input], systems: Sequence[int], given: Sequence[str]
) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """Each input's name, and the names of each system's runs.

    `systems` are positions in `inputs`. Those that were given one name are runs of one system.
    """
    names = _short_names(inputs)
    given = list(map(str, given)) or [names[at] for at in systems]
    taken, repeats = set(given), Counter(given)

    def free(name: str, detail: str) -> str:
        others = (f"{name} ({detail}{'' if n == 1 else f', {n}'})" for n in count(1))
        name = name if name not in taken else next(n for n in others if n not in taken)
        taken.add(name)
        return name

    runs: dict[str, tuple[str, ...]] = {}
    for at, name in zip(systems, given, strict=True):
        before = runs.get(name, ())
        names[at] = name if repeats[name] == 1 else free(name, f"run {len(before) + 1}")
        runs[name] = (*before, names[at])
    for at in sorted(set(range(len(inputs))) - set(systems)):
        names[at] = free(names[at], inputs[at].role)
    return names, runs


def _column(described: Input) -> str:
    """Its first column of codes, unless it has a matrix, whose columns are only counted."""
    first = next(iter(described.code_columns), "")
    return "" if re.match(r"[\d,]+ columns\b", first) else first


def _short_names(inputs: Sequence[Input]) -> list[str]:
    """The shortest kind of name that tells the inputs apart."""
    stems = [Path(each.name.removesuffix(".gz")).stem for each in inputs]
    kinds = [
        [
            each.name if "(sheet" in each.name else stem
            for each, stem in zip(inputs, stems, strict=True)
        ],
        [f"{Path(each.name).parent.name}/{stem}" for each, stem in zip(inputs, stems, strict=True)],
        [each.name for each in inputs],
        [_column(each) or stem for each, stem in zip(inputs, stems, strict=True)],
        [each.role for each in inputs],
    ]
    numbered = [f"{stem} ({i})" for i, stem in enumerate(stems, 1)]
    return next((names for names in kinds if len(set(names)) == len(names)), numbered)
