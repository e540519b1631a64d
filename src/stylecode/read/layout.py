"""The account of one input: the role of each column, which were read, and what was left out."""

from collections.abc import Sequence

from stylecode.core import arrays
from stylecode.core.result import Input, Note
from stylecode.errors import InputError
from stylecode.read import content, files, names, nested
from stylecode.read.header import Merit
from stylecode.read.names import Role
from stylecode.read.request import Request
from stylecode.read.table import Table

# The options that apply, without INPUT=, to each input that has their column.
OPTIONAL = ("where", "ignore_column", "coder_column")
# Columns with these roles are loaded only if something shows that they matter.
_LATE = (Role.DETAIL, Role.ID, Role.VISIT_DATE)


def open_input(request: Request, merit: Merit = names.header_merit) -> Table:
    """A request's table. A row that has the columns the user named is its header."""
    given = (*request.values("id_column"), *request.values("code_column"))
    chosen = {names.squashed(part) for name in given for part in name.split(",")} - {""}
    chosen = {name for name in chosen if not name.isdigit()}

    def own_merit(row: Sequence[str]) -> int:
        return merit(row) + 2 * len(chosen and chosen & set(map(names.squashed, row[:300])))

    return files.open_table(
        request.source,
        request.role,
        own_merit,
        sheet=request.value("sheet"),
        header_row=request.value("header"),
        prefix=request.prefix,
    )


class Layout:
    """Roles start from the names. Each step may revise them, and claims what it reads."""

    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request
        self.notes: list[Note] = []
        self.matched: set[tuple[str, str]] = set()  # the OPTIONAL values that found their column
        self.ids: list[int] = []
        self.codes: list[int] = []
        self.used: set[int] = set()
        self.filtered: set[int] = set()  # the columns that --where has chosen rows by
        self.matrix = self._matrix_columns()
        self.roles = {
            position: names.role(name) if name else Role.UNKNOWN
            for position, name in enumerate(table.header)
            if position not in self.matrix
        }
        for name in request.values("ignore_column"):
            for position in self.look_up("ignore_column", name, name):
                self.roles.pop(position, None)
                self.matrix.pop(position, None)

    def _matrix_columns(self) -> dict[int, tuple[str, str]]:
        found = names.matrix_codes(self.table.header)
        if not found or len(found) > names.SURE_MATRIX:
            return found
        self.table.load(list(found))
        return found if content.are_scores(self.table.stacked(list(found)).values) else {}

    def look_up(self, setting: str, value: str, column: str) -> list[int]:
        """The columns for one value of an OPTIONAL setting."""
        if value not in self.request.settings.by_input(setting).get("", ()):
            return self.table.find([column], "--" + setting.replace("_", "-"))
        found = self.table.look_up(column)
        self.matched |= {(setting, value)} if found else set()
        return found

    def load(self, also: Sequence[int] = ()) -> None:
        """Load in one pass all the columns that are likely to be judged."""
        header, request = self.table.header, self.request
        named = (*request.values("id_column"), *request.values("code_column"), *request.attributes)
        ranks = {p: names.id_rank(header[p]) for p in self.free(Role.ID)}
        best = min((rank for rank in ranks.values() if rank is not None), default=None)
        likely = [
            *(p for p, role in self.roles.items() if role not in _LATE),
            *(p for p, rank in ranks.items() if rank == best),
            *(p for name in named for p in self.table.look_up(name) if p in self.roles),
        ]
        texts = [p for p in self.free(Role.RUN) if names.says(header[p], names.PROMPT)]
        remarks = [p for p in self.free(Role.DETAIL) if self._may_be_more(p)]
        self.table.load([*(p for p in likely if p not in texts), *remarks, *also] or [0])
        for position in remarks:
            column = self.table[position]
            are_codes = content.all_are(column.text.values, content.BARE_CODES)
            are_codes = are_codes and content.most(column.rows_with(column.filled))
            if are_codes or content.all_are(column.text.values, content.VERDICT):
                self.roles[position] = Role.UNKNOWN

    def _may_be_more(self, position: int) -> bool:
        """Whether a column of remarks may hold only verdicts or codes. One remark shows not."""
        if not self.says(position, names.REMARK):
            return False
        first = self.table.glance(self.table.header[position])
        said = content.filled(arrays.texts([nested.flat_text(value) for value in first]))
        return bool(content.are(said, f"{content.VERDICT}|{content.BARE_CODES}").all())

    def free(self, *roles: Role) -> list[int]:
        """The columns with one of these roles that nothing has claimed."""
        return [p for p, role in self.roles.items() if role in roles and p not in self.used]

    def claim(self, positions: Sequence[int]) -> list[int]:
        self.used.update(positions)
        return list(positions)

    def says(self, position: int, pattern: str) -> bool:
        return names.says(self.table.header[position], pattern)

    def note(self, kind: str, count: int, message: str) -> None:
        if count:
            self.notes.append(Note(kind, count, f"{self.table.name}: {message}"))

    def stop(self, position: int, problem: str, row: int | None, *ways: str) -> InputError:
        """For a column that could change the answer. It can always be ignored."""
        ignore = self.table.option("--ignore-column", [position])
        way_out = "".join(f"{way}, or " for way in ways)
        way_out = f"{way_out}if it changes nothing, add {ignore}"
        problem = f"{self.table.shown(position)} {problem}"
        return self.table.error(f"{problem}. {way_out[0].upper()}{way_out[1:]}.", row)

    def described(self, role: str, encounters: int) -> Input:
        table = self.table

        def is_there(position: int) -> bool:
            """A spreadsheet's export may end in empty columns without a name."""
            return bool(table.header[position]) or bool(table[position].filled.any())

        read = self.used | self.filtered
        codes = [p for p in self.codes if is_there(p)] or self.codes
        unread = (p for p in range(len(table.header)) if p not in read and p not in self.matrix)
        return Input(
            role,
            table.name,
            ", ".join(map(table.label, self.ids)),
            tuple(map(table.label, codes)),
            encounters,
            tuple(table.label(p) for p in unread if is_there(p)) + self._unread_matrix(),
        )

    def _unread_matrix(self) -> tuple[str, ...]:
        count = len(self.matrix.keys() - self.used)
        return (f"{count:,} columns named for codes",) if count else ()
