"""Telling an audit sheet by its content. No rerun restores the verdicts in one."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ZIP = b"PK\x03\x04"
RESULT_SHEETS = ["Result", "Rows"]  # of a result that is written as a workbook

_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_TOP = 100  # rows, since titles and instructions may stand above the header
_SIGNATURE = re.compile(r"stylecode:\d")
_VERDICT = re.compile(
    r"verdict|defensible|decision|judge?ment|upheld|consensus|adjudicat"
    r"|(?<![a-z])(?:audit(?:or|.?result)?|reviewer|rater)(?![a-z])"
)


def may_hold_verdicts(path: Path) -> bool:
    """Whether it is a table with a verdict column, and not a result of an earlier command."""
    with path.open("rb") as file:
        head = file.read(1 << 16)
        file.seek(max(path.stat().st_size - (1 << 16), 0))
        tail = file.read()
    if head.startswith(_WORKBOOKS):
        return _in_workbook(path)
    # The names sought are ASCII, so without its zero bytes UTF-16 is searched like other encodings.
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    if text.startswith("{"):  # JSON
        return False
    rows = (re.split(r"[,;\t|]", line) for line in text.splitlines()[:_TOP])
    return _has_verdicts(rows, is_result=bool(_SIGNATURE.search(tail.decode("ascii", "ignore"))))


def _in_workbook(path: Path) -> bool:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=_TOP)
            for name in book.sheet_names
        )
        return any(_has_verdicts(rows, book.sheet_names == RESULT_SHEETS) for rows in sheets)
    except CalamineError:  # it has a password, perhaps, and so cannot be cleared
        return True


def _has_verdicts(rows: Iterable[Sequence[object]], is_result: bool) -> bool:
    """A result has verdicts of its own. In one, only a column added after the signature counts."""
    for row in rows:
        names = [name for cell in row if (name := str(cell).strip(' "').lower())]
        if len(names) < 2 or any(name.replace(".", "").isdecimal() for name in names):  # no header
            continue
        if is_result:
            names = names[names.index("signature") + 1 :] if "signature" in names else []
        if any(len(name) < 80 and _VERDICT.search(name) for name in names):
            return True
    return False
