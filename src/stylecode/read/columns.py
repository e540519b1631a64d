"""Step two: which columns hold the ids, the codes and any scores. Where there is doubt, stop."""

import re
from collections.abc import Iterable, Sequence

from stylecode.errors import quoted
from stylecode.read import cells, names
from stylecode.read.header import Frame

_DOTTED = r"[A-Z]\d\d\.[\dX]"
_CODE_OR_VISIT = r"\b[A-Z]\d\d|^99[2-4]\d\d\b"
_FLAG_OR_FRACTION = r"(?i)\s*([01]|true|false|yes|no|y|n|-?\d*[.,]\d+(e-\d+)?)\s*"


def _mostly(frame: Frame, position: int, pattern: str = "") -> bool:
    """Whether most of a column's first cells are codes, and match the pattern."""
    sample = frame.sample(position)[:25]
    hits = sum(names.looks_like_codes(c) and bool(re.search(pattern, c.upper())) for c in sample)
    return hits > len(sample) / 2


def _is_lettered(frame: Frame, position: int) -> bool:
    return any(map(names.has_lettered_code, frame.sample(position)[:25]))


def _is_prose(frame: Frame, position: int) -> bool:
    sample = frame.sample(position)[:25]
    wordy = sum(not names.looks_like_codes(c) and bool(re.search("[a-z]{3}| ", c)) for c in sample)
    return wordy > len(sample) / 2


def _all_match(frame: Frame, position: int, pattern: str) -> bool:
    sample = frame.sample(position)
    return bool(sample) and all(re.fullmatch(pattern, cell) for cell in sample)


def _varies(frame: Frame, position: int, within: int, throughout: bool = False) -> bool:
    """Whether one value of the column `within` goes with two of this column's."""
    pairs: Iterable[tuple[str, str]]
    if throughout:
        keys, values = (
            column.expanded().to_pylist() for column in frame.read([within, position])[:2]
        )
        pairs = set(zip(keys, values, strict=True))
    else:
        rows = frame.table.head[frame.start :]
        pairs = {(row[within], row[position]) for row in rows if len(row) > max(position, within)}
    filled = {(a.strip(), b.strip()) for a, b in pairs if not any(map(cells.is_empty, (a, b)))}
    return len(filled) > len(dict(filled))


def _counts_rows(frame: Frame, position: int, rival: int) -> bool:
    """Whether a plain "id" may number the rows of a database, while `rival` names the encounter."""
    sample = frame.sample(position)
    runs = ([str(i + first) for i in range(len(sample))] for first in (0, 1))
    if len(sample) < 3 or sample not in runs or not names.is_one_of("id", frame.header[position]):
        return False
    if names.id_rank(frame.header[rival]) != names.PATIENT_RANK:
        return frame.sample(rival) != sample
    rows = (" ".join(row) for row in frame.table.head[frame.start :])
    one_code_each = all(len(re.findall(r"\b[A-Z]\d\d(?:\b|\d{1,3}\b)", row)) < 2 for row in rows)
    return one_code_each and _varies(frame, position, rival)


def _either(frame: Frame, positions: Sequence[int]) -> str:
    labels = [quoted(frame.label(position)) for position in positions]
    return " or ".join(labels if len(labels) < 5 else [*labels[:3], "others"])


def id_columns(frame: Frame, wanted: Sequence[str] = (), codes: Sequence[str] = ()) -> list[int]:
    """`codes` are the names that the user gave for the code columns."""
    if wanted:
        return frame.find_all(wanted)
    way_out = f"Choose the encounter's id with --id-column {frame.flag}NAME"
    ranks = {p: rank for p, n in enumerate(frame.header) if (rank := names.id_rank(n)) is not None}
    for position in list(ranks):  # a "document" may be the note itself
        if any(len(cell.split()) > 5 for cell in frame.sample(position)[:3]) and len(ranks) > 1:
            del ranks[position]
    if not ranks:
        return [_unfamiliar_id(frame, frame.find_all(codes), way_out)]
    at, *others = (position for position, rank in ranks.items() if rank == min(ranks.values()))
    others = [p for p in others if frame.sample(p) != frame.sample(at)]
    if others := others or [p for p in ranks if p != at and _counts_rows(frame, at, p)]:
        raise frame.doubt(f"{_either(frame, [at, *others])} could be the id", way_out)
    if is_patient := ranks[at] == names.PATIENT_RANK:
        rivals, problem = frame.named(names.may_tell_visits_apart), "one patient has several {}"
    else:
        rivals = [position for position, rank in ranks.items() if rank == names.PATIENT_RANK]
        problem = f"one {frame.header[at]} has several patients"
    for rival in (position for position in rivals if _varies(frame, position, at, is_patient)):
        both = f"'{frame.flag}{frame.header[at]},{frame.header[rival]}'"
        way_out += f". If it takes two columns to name an encounter, give both: {both}"
        raise frame.doubt(problem.replace("{}", frame.header[rival]), way_out)
    return [at]


def _unfamiliar_id(frame: Frame, codes: Sequence[int], way_out: str) -> int:
    """The one name that ends in "id", or else the first column, if no other could be the id."""
    ending = frame.named(lambda name: not names.is_coder(name) and name.lower().endswith("id"))
    if len(ending) == 1:
        return ending[0]
    first, *rest = [p for p in range(len(frame.header)) if frame.sample(p)] or [0]
    if _mostly(frame, first, _DOTTED) or names.is_code(frame.header[first]):
        raise frame.doubt("it starts with codes, and has no id", "Put an id beside each set")
    ragged = len({len(row) for row in frame.table.head[frame.start :]}) > 1
    rivals = [
        p
        for p in rest
        if not (codes or ragged or names.is_code(frame.header[p]) or _mostly(frame, p))
        and len(set(sample := frame.sample(p))) > 1
        and " " not in "".join(sample)
        and not _is_prose(frame, p)
    ]
    if ending or rivals:
        way_out += f", and the codes with --code-column {frame.flag}NAME"
        raise frame.doubt("no column is clearly the id", way_out)
    return first


def code_columns(frame: Frame, ids: Sequence[int], wanted: Sequence[str] = ()) -> list[int]:
    if wanted:
        return frame.find_all(wanted)
    header = frame.header
    way_out = f"Choose with --code-column {frame.flag}NAME, which takes several names or a pattern"
    flags = frame.named(lambda name: names.looks_like_codes(name.rpartition("_")[2]))
    if len(flags) > 1 and all(_all_match(frame, p, _FLAG_OR_FRACTION) for p in flags):
        raise frame.doubt("it has a column for each code", "Give it one code in each row instead")
    frame.look_further(
        frame.named(lambda name: names.may_be_code(name) and not names.is_code(name))
    )
    chosen = _by_name(frame, ids)
    if not chosen:
        return _by_content(frame, ids, way_out)
    replies = [p for p in chosen if names.is_reply(header[p])]
    parsed = [p for p in chosen if p not in replies]
    if (raw := _codes_in(frame, replies)) and raw == _codes_in(frame, parsed):
        chosen = parsed
    answers = [p for p in frame.named(names.is_answer) if p not in chosen and frame.sample(p)]
    if answers := [p for p in answers if _answers_to(frame, p, chosen)]:
        raise frame.doubt(f"{_either(frame, [chosen[0], *answers])} could hold the codes", way_out)
    families, slots = zip(*(names.family_and_slot(header[p], header) for p in chosen), strict=True)
    lists = sum(bool(re.search(r"\w[;,|] ?\w", "\n".join(frame.sample(p)))) for p in chosen)
    numbered_lists = lists > 1 and all(slot.isdigit() for slot in slots)
    if len(set(families)) > 1 or len(set(slots)) < len(slots) or numbered_lists:
        leaders = dict(zip(families[::-1], chosen[::-1], strict=True))
        shown = sorted(leaders.values()) if len(leaders) > 1 else chosen
        raise frame.doubt(f"{_either(frame, shown)} could hold the codes", way_out)
    for position in range(chosen[-1] + 1, len(header)):  # a list that spills under no name
        if header[position] or (frame.sample(position) and not _mostly(frame, position)):
            break
        chosen.append(position)
    for position in range(chosen[-1] + 1, len(header)):
        if not header[position] and _mostly(frame, position, _DOTTED):
            raise frame.doubt(f"{frame.label(position)} has codes and no name", way_out)
    return chosen


def _answers_to(frame: Frame, position: int, chosen: Sequence[int]) -> bool:
    """Whether a model's reply may be what to score, and the chosen columns the gold beside it."""
    if names.is_gold(frame.header[chosen[0]]):
        return not _all_match(frame, position, _FLAG_OR_FRACTION)
    is_coded = _mostly(frame, position, r"[A-Z]\d\d")
    return is_coded and _codes_in(frame, [position]) != _codes_in(frame, chosen)


def _codes_in(frame: Frame, positions: Sequence[int]) -> list[str]:
    text = " ".join(cell for p in positions for cell in frame.sample(p))
    return sorted(re.findall(r"\b[A-Z]\d\d\w*", text.upper().replace(".", "")))


def _by_name(frame: Frame, ids: Sequence[int]) -> list[int]:
    """Columns named for codes, less those that hold something else, and their unnamed rivals."""
    header = frame.header
    free = [p for p in frame.named(names.may_be_code) if p not in ids]
    named = [p for p in free if names.is_code(header[p])]

    def holds_codes(position: int) -> bool:
        if position in named:
            return _mostly(frame, position) or (
                "code" in header[position].lower()
                and any(map(names.looks_like_codes, frame.sample(position)))
            )
        if names.is_slot(header[position]):
            return _mostly(frame, position)
        return _mostly(
            frame, position, _CODE_OR_VISIT if names.says_code(header[position]) else _DOTTED
        )

    coded = list(filter(holds_codes, free))
    if not coded:
        return named  # free labels
    if not named and not any(names.is_slot(header[p]) for p in coded):
        return []
    stems = {re.sub(r"\d", "", header[p]) for p in coded}
    taken = {names.family_and_slot(header[p], header) for p in coded}

    def belongs(position: int) -> bool:
        """An empty column may be a slot, or a system with no answers. So may one with junk."""
        if not frame.sample(position):
            return not names.is_one_of("diagnosis|procedure|label", header[position])
        family, slot = names.family_and_slot(header[position], header)
        is_sibling = slot and (family, slot) not in taken and family in dict(taken)
        is_numbered = re.sub(r"\d", "", header[position]) in stems
        is_flag = _all_match(
            frame, position, r"(?i)\s*([a-z]{1,5}|\d)\s*"
        )  # PDX says which is first
        is_flag &= not _all_match(frame, position, "0")
        return bool(is_sibling) and (is_numbered or not (is_flag or _is_prose(frame, position)))

    has_slots = any(slot for _, slot in taken)
    unfilled = [p for p in free if has_slots and names.is_slot(header[p]) and not frame.sample(p)]
    return sorted({*coded, *unfilled, *filter(belongs, set(named) - set(coded))})


def _by_content(frame: Frame, ids: Sequence[int], way_out: str) -> list[int]:
    header = frame.header
    others = [p for p in range(len(header)) if p not in ids and (header[p] or p > ids[0])]
    others = [p for p in others if len(others) == 1 or names.may_be_code(header[p])]
    coded = [p for p in others if _mostly(frame, p)]
    lettered = [p for p in coded if _is_lettered(frame, p)]
    if len(others) == 1 and (coded or not frame.has_header or names.says_code(header[others[0]])):
        return others
    if not any(header[p].strip("0123456789") for p in others):  # no names: ragged or wide
        rest = [p for p in others if p not in coded and frame.sample(p)]
        if coded == lettered and len(coded) == 1 and all(_is_prose(frame, p) for p in rest):
            return [p for p in others if p not in rest]
        # A full column of numbers beside lettered codes may be a second id, or a charge.
        height = len(frame.table.head) - frame.start
        numbers = [p for p in coded if p not in lettered and len(frame.sample(p)) == height]
        if coded and not rest and not (lettered and numbers):
            return others
    elif len(lettered) == 1:
        return lettered
    raise frame.doubt("no column clearly holds the codes", way_out)


def passed_over(frame: Frame, used: Sequence[int]) -> list[str]:
    """Columns that were not read, though they hold codes or modifiers."""
    return [
        frame.label(p)
        for p in range(len(frame.header) * frame.has_header)
        if p not in used
        and frame.sample(p)
        and (
            names.is_one_of("(?:cpt)?mod(?:ifiers?)?[0-9]*", frame.header[p])
            or _mostly(frame, p, r"^\W*[A-Z]\d\d")
        )
    ]


def score_columns(
    frame: Frame, ids: Sequence[int], codes: Sequence[int], wanted: Sequence[str] = ()
) -> list[int]:
    """Columns that say how likely each code is, or by 0 and 1 whether it applies at all."""
    if wanted:
        return [] if list(wanted) == ["none"] else frame.find_all(wanted)

    def is_score(position: int) -> bool:
        name = frame.header[position]
        if names.is_score(name):
            return any(re.search(r"\d", cell) for cell in frame.sample(position) or ["0"])
        if names.is_choice(name) and _all_match(frame, position, _FLAG_OR_FRACTION):
            return True
        fraction = r"\s*(0?[.,]\d+|1[.,]0+|[\d.]+e-\d+)\s*"
        is_likely = _all_match(frame, position, f"[01]|{fraction}")
        is_likely &= not _all_match(frame, position, "[01]")
        is_likely |= names.may_be_score(name) and _all_match(frame, position, r"[-\d.,e% ]+")
        return is_likely and not names.is_amount(name) and _varies(frame, position, ids[0])

    return [p for p in frame.named(bool) if p not in (*ids, *codes) and is_score(p)]


def coder_columns(frame: Frame) -> list[int]:
    """Columns that say whose codes these are, with any that name a person first."""
    found = frame.named(names.is_coder) + [
        position
        for position in frame.named(lambda name: names.is_one_of("system(?:name)?", name))
        if not re.search("(?i)icd|cpt|hcpcs|snomed|:", " ".join(frame.sample(position)))
    ]
    found += [
        position
        for position in frame.named(lambda name: names.is_one_of("source|origin", name))
        if any(map(names.says_whose, frame.sample(position)))
    ]
    return sorted(found, key=lambda p: not re.match(names.PERSON, names.squashed(frame.header[p])))
