"""A column that was not read stops the run, if it could change the answer.

Each check is of the whole column, and its message names an option that gets through.
"""

import numpy as np

from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codes import undotted
from stylecode.core.column import Column
from stylecode.errors import InputError, counted, some
from stylecode.read import cells, columns, content, groups, ids, names
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.table import Field

_MAY_HOLD_CODES = set(Role) - {Role.DETAIL, Role.ID, Role.PATIENT, Role.VISIT_DATE, Role.FAILURE}
_MAX_CODINGS = 100  # a column with more values than this tells rows apart, and not codings


def check_codes(layout: Layout, entries: Entries) -> None:
    """Another column holds codes, or a model's reply."""
    table = layout.table
    if layout.request.values("code_column"):
        return
    others = (p for p in layout.free(*_MAY_HOLD_CODES) if not layout.says(p, names.PROMPT))
    if rivals := [p for p in others if _is_rival(layout, entries, p)]:
        ignore = table.option("--ignore-column", rivals)
        problem = f"{table.either([layout.codes[0], *rivals])} could hold the codes"
        raise table.doubt(problem, f"{columns.way_out(layout)}, or add {ignore}")


def _is_rival(layout: Layout, entries: Entries, position: int) -> bool:
    role, column = layout.roles[position], layout.table[position]
    if not isinstance(column.items, Column) or not column.filled.any():
        return False
    values, known = column.items.values, entries.spellings
    if content.are_scores(values) or content.all_are(values, content.STATUS):
        return False
    is_hinted = layout.says(position, names.MAY_BE_CODES)
    if not is_hinted and layout.says(position, names.NUMBER) and content.all_are(values, r"\d+"):
        return False
    if layout.says(position, names.DESCRIPTION) and content.all_are(values, content.DESCRIBED):
        return False
    is_reply = role is Role.REPLY or (role is Role.CODES and layout.says(position, names.PREDICTED))
    if role in (Role.CODES, Role.UNKNOWN, Role.CHOICE):
        has_codes = content.holds_codes(values, known, is_hinted) or content.are_cpt(values, known)
    else:  # such as a "model" that holds its codes, and not its name
        has_codes = content.are_surely_codes(values, known)
    return (is_reply or has_codes) and not _is_their_source(layout, entries, position, is_reply)


def _is_their_source(layout: Layout, entries: Entries, position: int, is_reply: bool) -> bool:
    """Whether the codes were taken from this column, so that it adds nothing to them.

    They were if their name says so, or if it has them all, and in half the rows no others. A copy
    of gold beside a reply is neither.
    """
    column, first = layout.table[position], layout.codes[0]
    if layout.says(first, names.PREDICTED):
        is_text = not content.most(cells.start_with_code(content.filled(column.text.values)))
        if is_reply or is_text:
            return True
    elif is_reply and layout.says(first, names.GOLD):
        return False
    spellings = [undotted(code).partition("-")[0] for code in entries.spellings]
    has_numbers = any(code.isdigit() for code in spellings)
    by_row: list[set[str]] = [set() for _ in range(column.height)]
    for row, code in zip(entries.row_numbers.tolist(), entries.codes.index.tolist(), strict=True):
        by_row[row].add(spellings[code])
    texts = column.as_cells()
    found = [content.codes_in(text, has_numbers) for text in texts.values.to_pylist()]
    said = np.flatnonzero(column.rows_with(column.filled)).tolist()
    pairs = [(by_row[row], found[texts.index[row]]) for row in said]
    same = sum(own == theirs for own, theirs in pairs)
    return all(own <= theirs for own, theirs in pairs) and (
        2 * same >= len(pairs) if is_reply else same == len(pairs)
    )


def note_admitting(layout: Layout) -> None:
    """Columns that are known not to be part of a coding, and that a user may expect to be read."""
    found = [p for p in layout.free(Role.DETAIL) if layout.says(p, names.ADMITTING)]
    if found and not layout.request.values("code_column"):
        labels = list(map(layout.table.label, found))
        layout.note("unread_columns", len(found), f"not read: {some(labels, len(labels))}.")


def check_statuses(layout: Layout, units: Column, is_netted: bool) -> None:
    """A yes/no or a status differs between the rows of one encounter."""
    table = layout.table
    others = Role.UNKNOWN, Role.CODES, Role.VERSION, Role.CONTEXT
    for position in layout.free(Role.STATUS, Role.CHOICE, *others):
        column, is_named = table[position], layout.roles[position] in (Role.STATUS, Role.CHOICE)
        if layout.says(position, names.FIRST) or (is_netted and layout.says(position, names.VOID)):
            continue
        if position in layout.filtered or not (is_named or _holds_statuses(column)):
            continue
        if (row := groups.first_change(column, units, blanks_count=True)) is not None:
            way = f"choose the rows that count with {table.option('--where', [position], ':VALUE')}"
            raise layout.stop(position, "differs between the rows of one encounter", row, way)


def _holds_statuses(column: Field) -> bool:
    if not isinstance(column.items, Column):
        return bool(np.isin(column.items[~np.isnan(column.items)], (0, 1)).all())
    values = column.items.values
    has_status = len(values) < 30 and bool(content.are(values, content.STATUS).any())
    return has_status or content.is_yes_or_no(values)


def check_codings(layout: Layout, entries: Entries, units: Column, compared: Mask | None) -> None:
    """A column divides the file into several codings. Only the `compared` entries can show it."""
    table = layout.table
    if len(units.values) == len(units.index):
        return
    samples = [p for p in layout.free(Role.ID) if layout.says(p, "sample.*")]
    others = layout.free(Role.CODER, Role.RUN, Role.VERSION, Role.KEY, Role.UNKNOWN)
    # Providers and sections divide rows too, so only their values can show that they are coders.
    context = layout.free(Role.CONTEXT)
    others += [p for p in context if content.all_are(table[p].text.values, content.CODER)]
    others += [p for p in context if layout.says(p, names.MAY_BE_RUN)]
    dates = [p for p in layout.free(Role.DETAIL, Role.UNKNOWN) if layout.says(p, names.RUN_DATE)]
    for position in (*others, *samples, *dates):
        if (row := groups.first_change(table[position], units)) is None:
            continue
        if names_coders(layout, position) or _divides(
            table[position], entries, units, compared, position in dates
        ):
            ways = [f"choose one with {table.option('--where', [position], ':VALUE')}"]
            if layout.request.by_coder:
                ways.append(f"compare them with {table.option('--coder-column', [position])}")
            raise layout.stop(position, "gives one encounter a second coder, or run", row, *ways)


def names_coders(layout: Layout, position: int) -> bool:
    """By its name, or by values such as "gold" and "model"."""
    if layout.roles[position] in (Role.CODER, Role.RUN) or layout.says(position, ".*version"):
        return True
    items = layout.table[position].items
    return isinstance(items, Column) and content.most(content.are(items.values, content.CODER))


def _divides(
    column: Field, entries: Entries, units: Column, compared: Mask | None, dates_runs: bool
) -> bool:
    """Codings give many of the same codes, or each covers every encounter."""
    if column.rows is not None or (len(column.text.values) > _MAX_CODINGS and not dates_runs):
        return False
    values, parts = column.text.values, groups.folded(column).index
    dates_or_places = f"{content.DATE}|final|{content.PRINCIPAL}|{content.NOT_PRINCIPAL}"
    is_exempt = content.all_are(values, dates_or_places) and not content.all_are(values, "[a-d]")
    if is_exempt and not dates_runs:
        return False
    rows, codes = entries.row_numbers, entries.codes.index
    rows, codes = (rows, codes) if compared is None else (rows[compared], codes[compared])
    unit, part = units.index[rows], parts[rows]
    coding, first = groups.pairs(unit, part)
    codings = np.bincount(unit[first], minlength=len(units.values))  # how many each encounter has
    code, code_first = groups.pairs(unit, codes)
    givers = np.bincount(code[groups.pairs(code, part)[1]])  # how many codings have each code
    among = codings[unit[code_first]]
    if (givers == among).all():  # the same codes in each, as on the lines of a claim
        return False
    shares_codes = (givers[among > 1] > 1).mean() >= 0.2
    kinds = len(np.unique(part))
    is_complete = len(units.values) > 1 and len(first) >= 0.95 * kinds * len(units.values)
    counts_rows = len(first) == len(coding) and content.all_are(values, r"\d+")
    recurs = len(first) > kinds or kinds == 2 or dates_runs
    return bool((shares_codes and recurs) or (is_complete and not counts_rows))


def check_ids(layout: Layout, found: Column, entries: Entries) -> None:
    """One id covers several patients or visits, or is the number of a row."""
    table = layout.table
    patients = layout.free(Role.PATIENT)
    numbered = [p for p in patients if names.id_rank(table.header[p]) == names.PATIENT_RANK]
    births = [p for p in layout.free(Role.CONTEXT, Role.DETAIL) if layout.says(p, names.BIRTH)]
    rivals = dict.fromkeys(numbered or patients or births, "patients")
    is_chosen = bool(layout.request.values("id_column"))
    if ids.name_patients(layout) and not is_chosen and len(found.values) < len(found.index):
        others = layout.free(Role.VISIT_DATE, Role.KEY, Role.UNKNOWN)
        others += [p for p in layout.free(Role.DETAIL) if layout.says(p, "start|begin")]
        rivals |= dict.fromkeys((p for p in others if _may_name_visits(layout, p)), "visits")
    for position, what in rivals.items():
        if (row := groups.first_change(table[position], found)) is not None:
            raise _covers_several(layout, position, what, row)
    # A plain "id" may be a database's own, with the next number for each code.
    is_plain = not is_chosen and table.key is None and layout.says(layout.ids[0], "id")
    has_one_each = isinstance(entries.rows, slice) and 2 < len(found.values) == len(found.index)
    if is_plain and has_one_each and _are_row_numbers(content.numbers(found)):
        for position in layout.free(Role.ID, Role.PATIENT):
            if len(table[position].text.values) < table.height:
                rival = table.either([*layout.ids, position])
                raise table.doubt(f"{rival} could be the id", ids.way_out(layout))


def check_sites(layout: Layout, found: Column) -> None:
    """Sites number their own encounters. A transfer is rare, and its rows stand together."""
    table = layout.table
    if any(role is Role.PATIENT and p not in layout.ids for p, role in layout.roles.items()):
        return  # which has shown that each id is of one patient
    for position in (p for p in layout.free(*Role) if layout.says(p, names.SITE)):
        column = table[position]
        if column.rows is not None or (row := groups.first_change(column, found)) is None:
            continue
        said = column.rows_with(column.filled)
        site, encounter = groups.folded(column).where(said).compact().index, found.index[said]
        first = groups.pairs(encounter, site)[1]
        is_shared = np.bincount(encounter[first])[encounter[first]] > 1
        mostly = 2 * np.bincount(site[first], is_shared) > np.bincount(site[first])
        is_joined = np.count_nonzero(np.diff(site)) < len(mostly) and is_shared.sum() > 2
        # A plain "site" may be of the body.
        if (is_joined and mostly.any()) or (mostly.all() and not layout.says(position, "site")):
            raise _covers_several(layout, position, "sites", row)


def _covers_several(layout: Layout, position: int, what: str, row: int) -> InputError:
    both = layout.table.option("--id-column", [*layout.ids, position])
    way = f"if it takes both to name an encounter, add {both}"
    return layout.stop(position, f"shows that one id covers several {what}", row, way)


def _may_name_visits(layout: Layout, position: int) -> bool:
    role = layout.roles[position]
    if role in (Role.VISIT_DATE, Role.KEY):
        return True
    values = layout.table[position].text.values
    if role is Role.DETAIL:  # a "start" may as well be an offset in a note
        return content.all_are(values, content.DATE)
    return content.all_are(values, rf"{content.DATE}|[a-z-]*[0-9]{{3}}[\w-]*")


def _are_row_numbers(numbers: Floats) -> bool:
    return bool(numbers.min() in (0, 1) and numbers.max() - numbers.min() == len(numbers) - 1)


def check_retries(layout: Layout, entries: Entries, units: Column) -> None:
    """Two different lists for one encounter may be a retry, unless a column says what else."""
    table, first = layout.table, layout.codes[0]
    if len(units.values) == len(units.index) or len(layout.codes) > 1:
        return
    is_nested = table[first].states is not None and not table[first].states[0]  # type: ignore[index]
    if not (is_nested or entries.has_lists or table[first].rows is not None):
        return
    record = np.arange(table.height) if table.record is None else table.record
    row = _second_list(record[entries.rows], entries, units)
    if row is None:
        return
    is_whole = names.says(table.header[first].partition(".")[0], names.WHOLE_SET)
    parts = [p for p in layout.roles if p not in layout.ids and layout.says(p, names.PART)]
    has_parts = any(groups.first_change(table[p], units) is not None for p in parts)
    if is_whole and not has_parts and not layout.request.values("code_column"):
        raise table.error(
            "its encounter has a second list of codes, as after a retry. Keep one, or to join "
            f"them, name the column with {table.option('--code-column', [first])}.",
            row,
        )
    count = int((np.bincount(units.index[groups.pairs(units.index, record)[1]]) > 1).sum())
    layout.note("merged_rows", count, f"the lists of {counted(count, 'repeated id')} were joined.")


def _second_list(record: Ints, entries: Entries, units: Column) -> int | None:
    """The first row whose codes are not those of its encounter's first record."""
    unit = units.index[entries.rows]
    code, _ = groups.pairs(unit, entries.codes.index)
    once = groups.pairs(record, code)[1]
    in_record = np.bincount(record[once])[record]
    in_unit = np.bincount(unit[groups.pairs(unit, code)[1]])[unit]
    differs = in_record != in_unit
    if not differs.any():
        return None
    theirs = unit == unit[differs.argmax()]
    return int(entries.row_numbers[theirs & (record > record[theirs].min())].min())
