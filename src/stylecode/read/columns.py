"""Which columns hold the codes. Names propose, content vetoes, and where two could serve, stop."""

import re
from collections.abc import Sequence

import numpy as np

from stylecode.core.arrays import Texts
from stylecode.core.column import Column
from stylecode.errors import InputError
from stylecode.read import cells, content, names
from stylecode.read.layout import Layout
from stylecode.read.names import Role, Slot

_SPANS = r"(?:[0-9]{1,4} [0-9]{1,4};?)+"


def choose(layout: Layout) -> list[list[int]]:
    """Claim the code columns. They are one coding or, where each coder has their own, several."""
    table, wanted = layout.table, layout.request.values("code_column")
    if wanted:
        found = _chosen(layout, wanted)
    elif any(table.header):
        found = _by_name(layout) or _by_content(layout)
    else:
        found = _by_position(layout)
    codings = _by_owner(layout, found) if layout.request.by_coder else [found]
    if not wanted and any(table.header):
        codings = [_one_coding(layout, each) for each in codings]
    if len(codings) == 1:
        codings[0] += _run_on(layout, codings[0])
    layout.codes = layout.claim([position for each in codings for position in each])
    return codings


def slots(layout: Layout, positions: Sequence[int]) -> list[Slot]:
    header = layout.table.header
    icd_is_numbered = any(names.squashed(header[p]) == "icd1" for p in layout.roles)
    header = [*header]
    for number, position in enumerate(_lettered(layout), 1):
        header[position] = f"{names.words(header[position])[:-1]} {number}"
    return [names.slot(header[position], icd_is_numbered) for position in positions]


def _lettered(layout: Layout) -> list[int]:
    """Dx A, Dx B and Dx C are a claim's slots, unless they agree, as coders A, B and C would."""
    table = layout.table
    found = {
        names.words(table.header[p])[-1]: p
        for p, role in layout.roles.items()
        if role is Role.CODES and layout.says(p, names.LETTERED_SLOT)
    }
    if not found.keys() >= set("abc"):
        return []
    both = Column.stacked([table[found[letter]].as_cells() for letter in "ab"])
    a, b = both.index.reshape(2, -1)
    agree = (a == b) & ~content.empty(both.values)[a]
    return [] if agree.mean() > 0.05 else [found[letter] for letter in sorted(found)]


def way_out(layout: Layout) -> str:
    option = f"--code-column {layout.table.prefix}NAME"
    return f"Choose with {option}, which takes several names or a pattern"


def _chosen(layout: Layout, wanted: Sequence[str]) -> list[int]:
    table = layout.table
    found = table.find(wanted, "--code-column")
    if any("*" in name for name in wanted):
        found = [p for p in found if p not in layout.ids and p in layout.roles]
    if not found or set(found) & set(layout.ids):
        raise table.doubt("one column cannot be both id and codes", "Choose two")
    return found


def _by_name(layout: Layout) -> list[int]:
    """The columns that are named for codes, less those that hold something else."""
    table, named = layout.table, layout.free(Role.CODES)
    groups: dict[str, list[int]] = {}  # numbered columns are judged as one
    for position in named:
        groups.setdefault(re.sub(r"\d+\W*$", "#", table.header[position]), []).append(position)
    others = [p for p in layout.free(Role.UNKNOWN, Role.REPLY) if p != table.overflow]
    if len(groups) < 2 and not (named and others):
        return named
    coded = _coded(layout, list(groups.values()))
    if not coded:
        has_rival = any(content.holds_codes(table[p].text.values) for p in others)
        labels = [p for p in named if not content.is_yes_or_no(table[p].text.values)]
        return [] if has_rival else labels or named
    taken = set(slots(layout, coded))
    rest = sorted(set(named) - set(coded))
    with_slots = zip(rest, slots(layout, rest), strict=True)
    return sorted([*coded, *(p for p, slot in with_slots if _belongs(layout, p, slot, taken))])


def _coded(layout: Layout, groups: list[list[int]]) -> list[int]:
    """Those that hold codes. Under a name such as "Other", the codes must be like the file's."""
    stacked = layout.table.stacked

    def mostly_codes(group: list[int]) -> bool:
        column = stacked(group)
        is_code = content.coded(column.values)
        if is_code.all() or not is_code.any():
            return bool(is_code.any())
        filled = ~content.empty(column.values)
        by_row = np.bincount(column.index, minlength=len(filled))
        return content.most(is_code[filled]) or 2 * by_row[is_code].sum() >= by_row[filled].sum()

    coded = list(filter(mostly_codes, groups))
    sure = [p for group in coded if layout.says(group[0], names.SAYS_CODES) for p in group]
    if sure and (unsure := [group for group in coded if group[0] not in sure]):
        known = [word.upper() for word in _first_words(stacked(sure).values)]
        alike = [g for g in unsure if content.holds_codes(stacked(g).values, known, hinted=True)]
        return sure + [position for group in alike for position in group]
    return [position for group in coded for position in group]


def _first_words(values: Texts) -> set[str]:
    return {found[0] for value in values.to_pylist() if (found := re.search(r"[\w.]+", value))}


def _belongs(layout: Layout, position: int, slot: Slot, taken: set[Slot]) -> bool:
    """Whether a column with few codes or none is still a place for them."""
    values = layout.table[position].text.values
    if slot in taken:  # the same place in words
        return False
    if content.empty(values).all():  # an unused slot, or a system that gave no answer
        is_answer = layout.request.role != "gold" and layout.says(position, names.PREDICTED)
        return is_answer or layout.says(position, names.SAYS_CODES)
    is_sibling = slot.owner in {each.owner for each in taken} and (slot.place or slot.number)
    if not is_sibling or not layout.says(position, names.SAYS_CODES):
        return False
    is_flag = content.is_yes_or_no(values) and not content.all_are(values, "0")
    return bool(content.coded(values).any()) or (slot.number is not None and not is_flag)


def _by_content(layout: Layout) -> list[int]:
    """No name says codes: take the columns that hold them, a model's replies, or the only one."""
    table = layout.table
    free = layout.free(Role.UNKNOWN, Role.REPLY, Role.CODER, Role.RUN, Role.CHOICE)
    free = [p for p in free if not layout.says(p, names.PROMPT)]
    free = [p for p in free if table.header[p] or (p != table.overflow and table[p].filled.any())]
    replies, coders = layout.free(Role.REPLY), layout.free(Role.CODER)
    coded = [p for p in free if content.holds_codes(table[p].text.values)]
    said = {p: content.filled(table[p].text.values) for p in free}
    lists = [p for p in coded if content.most(cells.start_with_code(said[p]))]
    if found := lists or coded or replies or (coders if len(coders) > 1 else []):
        return found
    unknown = [p for p in free if layout.roles[p] is Role.UNKNOWN]
    numbers = [p for p in unknown if content.most(content.coded(said[p]))]
    hinted = [p for p in unknown if layout.says(p, names.MAY_BE_CODES)]
    for found in (numbers, hinted, unknown if layout.request.value("header") else []):
        if len(found) == 1:
            return found
    raise table.doubt("no column clearly holds the codes", way_out(layout))


def _by_position(layout: Layout) -> list[int]:
    """Without a header, the codes follow the id. Descriptions or scores may stand among them."""
    table = layout.table
    after = [p for p in layout.free(Role.UNKNOWN) if layout.ids[0] < p != table.overflow]
    said = {p: content.filled(table[p].text.values) for p in after}
    coded = [p for p in after if content.most(content.coded(said[p]))]
    if coded and content.most(content.have_dotted_code(said[coded[0]])):  # then "182 190" is a span
        after = [p for p in after if not content.most(content.are(said[p], _SPANS))]
        coded = [p for p in coded if p in after]
    full = [p for p in after if table[p].filled.all()]
    # A full column of whole numbers beside ICD-10 may be a second id, a charge or an offset.
    numbers = [p for p in coded if not content.matching(said[p], "[A-Za-z.]").any()]
    lettered = [p for p in coded if p not in numbers and cells.hold_code(said[p]).any()]
    is_doubtful = set(numbers) & set(full) and any(
        p in full or content.matching(said[p], "(?i)^[^EV0-9]").any() for p in lettered
    )
    if len(after) == 1 or not any(map(len, said.values())):
        return after
    if not coded or is_doubtful:
        raise table.doubt("no column clearly holds the codes", way_out(layout))
    is_wide = len(coded) > 1  # so a slot that is seldom filled may hold nothing but a wrong answer
    sparse = [p for p in after if not len(said[p]) or (is_wide and p > coded[0] and p not in full)]
    return sorted({*coded, *sparse})


def _by_owner(layout: Layout, found: list[int]) -> list[list[int]]:
    """The columns of each coder, if several have the same ones: coder_1_dx, coder_2_dx."""
    owners: dict[str, dict[int, tuple[object, ...]]] = {}
    for position, slot in zip(found, slots(layout, found), strict=True):
        owners.setdefault(slot.owner, {})[position] = slot[1:]
    firsts = {next(iter(own.values())) for own in owners.values()}
    return [list(own) for own in owners.values()] if len(firsts) == 1 else [found]


def _one_coding(layout: Layout, found: list[int]) -> list[int]:
    """Columns are one coding if they have one owner, and each its own slot."""
    table, own = layout.table, slots(layout, found)
    if len({slot.owner for slot in own}) > 1:
        leaders = {slot.owner: p for slot, p in zip(own[::-1], found[::-1], strict=True)}
        raise _two_could_serve(layout, sorted(leaders.values()))
    first: dict[Slot, int] = {}
    for slot, position in zip(own, found, strict=True):
        rival = first.setdefault(slot, position)
        if rival != position and not table[rival].as_cells().equals(table[position].as_cells()):
            raise _two_could_serve(layout, [rival, position])
    # Whole lists under codes_1 and codes_2 are two codings, and not two slots.
    numbered = [p for slot, p in first.items() if slot.number is not None and not slot.place]
    lists = [p for p in numbered[:9] if _has_lists(layout, p)]
    if len(lists) > 1:
        raise _two_could_serve(layout, lists)
    return list(first.values())


def _has_lists(layout: Layout, position: int) -> bool:
    column = layout.table[position]
    return column.rows is not None or content.most(
        content.matching(content.filled(column.text.values), r"[0-9]\W?[;,|] ?\W?[A-Za-z]?[0-9]")
    )


def _two_could_serve(layout: Layout, rivals: Sequence[int]) -> InputError:
    problem = f"{layout.table.either(rivals)} could hold the codes"
    return layout.table.doubt(problem, way_out(layout))


def _run_on(layout: Layout, found: list[int]) -> list[int]:
    """The columns without a name into which the last list spills, for want of quotes."""
    table, spilt = layout.table, []
    is_named = bool(layout.request.values("code_column"))
    for position in range(max(found) + 1, len(table.header)):
        if table.header[position] or position not in layout.free(Role.UNKNOWN):
            break
        said = content.filled(table[position].text.values)
        is_past_the_end = position == table.overflow
        if is_named and not is_past_the_end:
            break
        if len(said) and not (content.coded(said).all() if any(table.header) else is_past_the_end):
            break
        spilt += [position] if len(said) else []
    return spilt
