"""The scores beside a system's codes, and the yes or no that says whether a code is assigned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.column import Column
from stylecode.errors import counted
from stylecode.read import claims, content, groups, names
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.table import Field

_WHOSE = f"{names.GOLD}|{names.PREDICTED}|.*assigned.*"


@dataclass(frozen=True)
class Scores:
    """For each entry."""

    score: Floats | None = None
    lowest_is_best: bool = False
    unassigned: Mask | None = None


def read(layout: Layout, entries: Entries, ids: Column) -> Scores:
    request, table = layout.request, layout.table
    wanted = request.values("score_column")
    scored, chosen = _score_columns(layout, entries, ids), _choice_columns(layout, entries)
    if wanted and (request.is_system or wanted == ["none"] or table.look_up(wanted[0])):
        layout.roles |= dict.fromkeys([*scored, *chosen], Role.DETAIL)
        scored = [] if wanted == ["none"] else table.find(wanted, "--score-column")
        chosen = [p for p in scored if p in chosen]
        scored = [p for p in scored if p not in chosen]
    if not request.is_system:
        return _of_a_human(layout, entries, scored, chosen)
    if scored:  # a column of labels beside them is a copy of gold
        layout.roles |= {p: Role.DETAIL for p in chosen if not layout.says(p, names.PREDICTED)}
        chosen = [p for p in chosen if layout.roles[p] is not Role.DETAIL]
    chosen = _preferred(layout, chosen, names.PREDICTED)
    if chosen and not (scored or request.value("threshold") or request.value("top_k")):
        return Scores(unassigned=_unassigned(layout, _numbers(layout, entries, chosen) == 0))
    if found := scored + chosen:
        is_rank = all(names.role(table.header[p]) in (Role.RANK, Role.SEQUENCE) for p in found)
        return Scores(_numbers(layout, entries, found), is_rank)
    if request.settings.ranked:
        return Scores(_order(layout, entries, ids), True)
    for position in layout.free(Role.SCORE, Role.RANK) if any(entries.sizes) and not wanted else ():
        column = table[position]
        is_blank = content.are(content.filled(column.text.values), "#.*").all()  # or all #VALUE!
        if is_blank and _is_plainly_per_code(layout, entries, position, column.rows is not None):
            raise table.error(
                f"{table.shown(position)} has no numbers. Give each code a score or, to count "
                f"every candidate, add --score-column {table.prefix}none."
            )
    return Scores()


def _of_a_human(layout: Layout, entries: Entries, scored: list[int], chosen: list[int]) -> Scores:
    """A human's codes are not cut off. A 0 or a no beside one says that it is not assigned."""
    if chosen := _preferred(layout, chosen, names.GOLD):
        return Scores(unassigned=_unassigned(layout, _numbers(layout, entries, chosen) == 0))
    scored = [p for p in scored if layout.roles.get(p) is not Role.RANK]
    if layout.request.role in ("gold", "train"):  # a "share" of 0 is not a code taken back
        scored = [p for p in scored if layout.roles.get(p) is not Role.UNKNOWN]
    if not scored or len(scored) > len(layout.codes):
        return Scores()
    numbers = _numbers(layout, entries, scored, may_lack=True)
    count = int(((numbers != 0) & (numbers != 1) & ~np.isnan(numbers)).sum())
    if count and _may_be_a_system(layout, scored[0]):
        return Scores(_numbers(layout, entries, scored))
    if count:
        layout.note(
            "human_scores",
            count,
            f"only a system's scores are cut off, so each code counts here whatever its "
            f"{layout.table.shown(scored[0])}, unless that is 0.",
        )
    return Scores(unassigned=_unassigned(layout, numbers == 0))


def _may_be_a_system(layout: Layout, score: int) -> bool:
    """A coding among equals may be a system's. A human's has a confidence at most."""
    request = layout.request
    if request.role in ("gold", "train"):
        return False
    has_cutoff = request.value("threshold") or request.value("top_k")
    return bool(has_cutoff and request.role != "second") or not layout.says(score, ".*conf.*")


def _preferred(layout: Layout, chosen: list[int], whose: str) -> list[int]:
    """Of y_true and y_pred, the one that is this input's."""
    labels = [p for p in chosen if layout.says(p, names.PREDICTED) == (whose is names.PREDICTED)]
    own = [p for p in labels if layout.says(p, whose)]
    others = (p for p in chosen if own and p not in own and layout.says(p, _WHOSE))
    layout.roles |= dict.fromkeys(others, Role.DETAIL)
    return own or chosen


def _unassigned(layout: Layout, is_zero: Mask) -> Mask:
    count = int(is_zero.sum())
    told = f"{counted(count, 'code')} with a 0 or a no beside it left out."
    layout.note("unassigned", count, told)
    return is_zero


def _choice_columns(layout: Layout, entries: Entries) -> list[int]:
    """Columns such as "label" with a yes or a no beside each code."""

    def is_choice(position: int) -> bool:
        column = layout.table[position]
        if not (layout.roles[position] is Role.CHOICE or layout.says(position, _WHOSE)):
            return False
        is_beside = len(layout.codes) == 1 and (column.rows is not None or not entries.has_lists)
        is_full = column.rows_with(column.filled)[entries.rows].all()
        return is_beside and content.is_yes_or_no(column.text.values) and bool(is_full)

    unfiltered = (p for p in layout.free(Role.CHOICE, Role.CODES) if p not in layout.filtered)
    return list(filter(is_choice, unfiltered))


def _score_columns(layout: Layout, entries: Entries, ids: Column) -> list[int]:
    """The columns that say how likely each code is, and not how sure the whole answer is."""
    table = layout.table

    def is_score(position: int) -> bool:
        if not claims.shares_rows(layout, position, layout.codes[0]):
            return False
        is_named = layout.roles[position] in (Role.SCORE, Role.RANK)
        if not is_named and not _may_be_fractions(table[position]):
            return False
        column = _as_numbers(table[position])
        numbers = content.numbers(column.items)
        are_fractions = not (np.abs(numbers - 0.5) > 0.5).any() and (numbers % 1 > 0).any()
        if np.isnan(numbers).all() or not (is_named or are_fractions):
            return False
        if _is_plainly_per_code(layout, entries, position, column.rows is not None):
            return True
        differs = groups.first_change(column, ids) is not None
        return differs and (column.rows is not None or not entries.has_lists)

    found = list(filter(is_score, layout.free(Role.SCORE, Role.UNKNOWN, Role.CODES)))
    named = [p for p in found if layout.roles[p] is Role.SCORE]
    return named or found or list(filter(is_score, layout.free(Role.RANK)))


def _is_plainly_per_code(layout: Layout, entries: Entries, position: int, is_list: bool) -> bool:
    """Whether a column is named as a score is, and has a place for each code."""
    table, codes = layout.table, layout.codes
    if layout.roles[position] is not Role.RANK and not layout.says(position, names.PLAIN_SCORE):
        return False
    if len(codes) > 1:
        return is_list or names.first_number(table.header[position]) is not None
    return is_list or not (entries.has_lists or table[codes[0]].rows is not None)


def _may_be_fractions(column: Field) -> bool:
    if not isinstance(column.items, Column):
        return True
    return content.all_are(column.items.values, r"[01]|[01]?[.,]\d+|[\d.]+e-\d+")


def _as_numbers(column: Field) -> Field:
    """With text as numbers. A cell may hold a list of them, as "0.9; 0.1" or "[0.9 0.1]"."""
    if not isinstance(column.items, Column):
        return column
    numbers = content.numbers(column.items)
    if column.rows is not None or not np.isnan(numbers).any():
        return Field(numbers, column.height, column.rows, covers=column.covers)
    wrapping = r"np\.float\d+|tensor|array|[;|,\[\]()]"
    plain = pc.replace_substring_regex(column.items.values, wrapping, " ")
    is_one = ~np.isnan(content.numbers(Column(column.items.values, np.arange(len(plain)))))
    if not content.matching(plain, r"\d")[~is_one].any():
        return Field(numbers, column.height, covers=column.covers)
    trimmed = pc.ascii_trim_whitespace(pc.replace_substring(plain, " %", "%"))
    words = pc.ascii_split_whitespace(trimmed)
    ends, index = arrays.ints(words.offsets), column.items.index
    lengths = (np.diff(ends) * column.filled)[index]
    items = content.numbers(Column.of(words.flatten()))[arrays.spans(ends[index], lengths)]
    return Field(items, column.height, np.repeat(np.arange(column.height), lengths))


def _numbers(
    layout: Layout, entries: Entries, found: Sequence[int], may_lack: bool = False
) -> Floats:
    """The number beside each entry."""
    table, own = layout.table, claims.companions(layout, found, layout.codes)
    way_out = f"Choose with --score-column {table.prefix}NAME, or 'none'"
    if rivals := next((each for each in own.values() if len(each) > 1), None):
        raise table.doubt(f"{table.either(rivals)} could hold the score", way_out)
    layout.claim(found)

    def beside(i: int, rows: Ints | slice) -> Floats | float:
        if not own[layout.codes[i]]:
            return np.nan
        column = _as_numbers(table[own[layout.codes[i]][0]])
        numbers = content.numbers(column.items)
        if column.rows is None:
            return numbers[rows]
        scores = np.bincount(column.rows, minlength=column.height)
        codes = np.bincount(np.arange(column.height)[rows], minlength=column.height)
        if (differs := scores != codes).any():
            problem = "its lists of codes and of scores differ in length. Give each code one score."
            raise table.error(problem, int(differs.argmax()))
        return numbers

    scores: Floats = entries.by_column(beside)
    if not may_lack and (lacking := np.isnan(scores)).any():
        raise table.error(
            f"a code has no number for its {table.shown(found[0])}. Give each one, or add "
            f"--score-column {table.prefix}none.",
            int(entries.row_numbers[lacking].min()),
        )
    return scores


def _order(layout: Layout, entries: Entries, ids: Column) -> Floats:
    """Each entry's rank within its encounter, from 1: by row, then by column, then in its list."""
    if entries.has_lists and any(layout.table[p].unordered for p in layout.codes):
        raise layout.table.error(
            "its codes are sets, which have no order. For --ranked, give lists."
        )
    order = np.lexsort((entries.row_numbers, ids.index[entries.rows]))
    encounter = ids.index[entries.rows][order]
    ranks = np.empty(len(order))
    ranks[order] = np.arange(1, len(order) + 1) - np.searchsorted(encounter, encounter)
    return ranks
