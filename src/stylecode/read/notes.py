"""Clinical notes by encounter: a table with an id and a text column, or a folder of .txt files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import files, ids, names, rows
from stylecode.read.layout import Layout
from stylecode.read.names import Role
from stylecode.read.request import Request


def _is_text(name: str) -> bool:
    return names.has_role(name, Role.NOTE)


def _merit(row: Sequence[str]) -> int:
    return any(names.id_rank(cell) is not None for cell in row) + any(map(_is_text, row))


def read_notes(source: Source, note_column: str | None = None) -> dict[str, str]:
    """An encounter with several notes gets them all, in the order of the file."""
    if files.is_path(source) and Path(source).is_dir():
        return read_notes({p.stem: files.read_text(p) for p in sorted(Path(source).glob("*.txt"))})
    table = files.open_table(source, "notes", _merit)
    layout = Layout(table, Request(source, "notes"))
    rows.select(layout)
    ids.choose(layout, ())
    others = [p for p in layout.roles if p not in (*layout.ids, table.overflow)]
    at = table.find([note_column], "--note-column") if note_column else table.named(_is_text)
    if len(at := at or others) != 1:
        raise table.doubt("no column is clearly the note", "Choose it with --note-column NAME")
    keys, texts = rows.encounters(layout, at), table[at[0]].as_cells()
    found: dict[str, dict[str, None]] = {}
    for key, text in zip(keys.expanded().to_pylist(), texts.expanded().to_pylist(), strict=True):
        if text.strip():
            found.setdefault(key, {})[text.strip()] = None
    return {key: "\n\n".join(parts) for key, parts in found.items()}


def require_notes(labels: Mapping[str, str], notes: dict[str, str], source: Source) -> None:
    """`labels` are what a message may call each coded encounter, whose id may be a patient's."""
    if lacking := [key for key in labels if key not in notes]:
        raise InputError(
            f"{files.name_of(source, 'notes')}: it has no note for {len(lacking):,} of the "
            f"{len(labels):,} coded encounters, such as {quoted(labels[lacking[0]])}. "
            "Add the notes, or remove those codes."
        )
