"""Clinical notes by encounter: a table with an id and a text column, or a folder of .txt files."""

from pathlib import Path

import numpy as np

from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import columns, files, names
from stylecode.read.header import find_header
from stylecode.read.ids import read_ids

_TEXT = "(?:clinical|medicalrecord|discharge)?(?:notes?|text|notetext|body|summary)"


def _is_text(name: str) -> bool:
    return names.is_one_of(_TEXT, name)


def read_notes(source: Source, note_column: str | None = None) -> dict[str, str]:
    """An encounter with several notes gets them all, in the order of the file."""
    if isinstance(source, dict) and all(isinstance(note, str) for note in source.values()):
        return {str(key).strip(): note.strip() for key, note in source.items() if note.strip()}
    if files.is_path(source) and Path(source).is_dir():
        return read_notes({p.stem: files.read_text(p) for p in sorted(Path(source).glob("*.txt"))})
    table = files.open_table(source, "notes")
    frame = find_header(
        table, lambda row: any(names.id_rank(c) is not None for c in row) + any(map(_is_text, row))
    )
    id_at = columns.id_columns(frame)
    others = [p for p in range(len(frame.header)) if p not in id_at]
    at = frame.find(note_column) if note_column else frame.named(_is_text) or others
    if len(at) != 1:
        raise frame.doubt("no column is clearly the note", "Choose it with --note-column NAME")
    id_cells, texts = frame.read_exactly([*id_at, *at])
    ids, keep, _ = read_ids(frame, id_at, [id_cells], [texts])
    texts = texts.where(np.ones(len(texts.index), bool) if keep is None else keep)
    found: dict[str, dict[str, None]] = {}
    for key, text in zip(ids.expanded().to_pylist(), texts.expanded().to_pylist(), strict=True):
        if text.strip():
            found.setdefault(key, {})[text.strip()] = None
    return {key: "\n\n".join(parts) for key, parts in found.items()}


def require_notes(ids: list[str], notes: dict[str, str], source: Source) -> None:
    if lacking := [key for key in ids if key not in notes]:
        raise InputError(
            f"{files.name_of(source, 'notes')}: it has no note for {len(lacking):,} of the coded "
            f"encounters, such as {quoted(lacking[0])}. Add the notes, or remove those codes."
        )
