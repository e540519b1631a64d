"""A study whose names and notes may be mailed: they hold no folder and no encounter's id."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from stylecode.core.result import Input
from stylecode.core.study import Study

# Only these kinds of note keep what they quote, which is codes or the names of columns.
_QUOTE_NO_IDS = frozenset(
    {
        *("ambiguous_spelling", "compared_whole", "lookalike_codes", "respelt"),
        *("taken_as_written", "human_scores", "unread_columns"),
    }
)
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|<[\d,]+ characters of text>"""
_QUOTATIONS = rf" \((?:(?:{_QUOTED})(?:, )?)+(?:\.\.\.)?\)| ?(?:{_QUOTED})"
_SHEET = re.compile(r" \(sheet .*\)$")


def mailable(study: Study, chosen: Sequence[str]) -> Study:
    """`chosen` are the names that the user gave to systems, and those stay as they are."""
    basis, audit = study.basis, study.audit
    paths = _distinct({each.name: _file_name(each) for each in basis.inputs})
    folders = {Path(each.name).name for each in basis.inputs if _is_folder(each)}
    codings = {**study.humans, **study.systems}
    names = _distinct(
        {
            name: name if name in chosen else _coding_name(name, folders)
            for name in (*study.humans, *study.systems)
        }
    )
    renamed = {name: replace(coding, name=names[name]) for name, coding in codings.items()}
    new = names | paths
    return replace(
        study,
        humans={names[name]: renamed[name] for name in study.humans},
        systems={names[name]: renamed[name] for name in study.systems},
        rankings={names[name]: each for name, each in study.rankings.items()},
        uncut=frozenset(names[name] for name in study.uncut),
        runs={names[name]: (names[name],) for name in study.systems},
        audit=audit and replace(audit, auditors=tuple(_reworded(a, new) for a in audit.auditors)),
        basis=replace(
            basis,
            inputs=tuple(replace(each, name=paths[each.name]) for each in basis.inputs),
            notes=tuple(
                replace(note, message=_reworded(note.message, new, note.kind in _QUOTE_NO_IDS))
                for note in basis.notes
            ),
        ),
    )


def _is_folder(source: Input) -> bool:
    return source.name != source.role and Path(source.name).is_dir()


def _last_part(path: str) -> str:
    """Without the folders, whichever way their slashes lean. A workbook keeps its sheet."""
    file = _SHEET.sub("", path)
    return PureWindowsPath(file).name + path[len(file) :]


def _file_name(source: Input) -> str:
    return "a folder" if _is_folder(source) else _last_part(source.name)


def _coding_name(name: str, folders: set[str]) -> str:
    """Files of one name are told apart by their folders, which the report must not do."""
    short = _last_part(name)
    is_folder = any(short in (folder, Path(folder).stem) for folder in folders)
    return "folder" if is_folder or not short else short


def _distinct(names: Mapping[str, str]) -> dict[str, str]:
    """New names that coincide get numbers, in the order of the inputs."""
    counts, found = Counter(names.values()), dict[str, str]()
    for old, new in names.items():
        numbered = (f"{new} ({n})" for n in range(1, 2 * len(names)))
        free = (name for name in numbered if name not in counts and name not in found.values())
        found[old] = new if counts[new] == 1 else next(free)
    return found


def _reworded(text: str, names: Mapping[str, str], may_quote: bool = True) -> str:
    """The text with the new names and, unless it `may_quote`, without its quotations."""
    # A path is replaced wherever it stands, and any other name only as a word of its own.
    old = "|".join(
        re.escape(name) if _last_part(name) != name else rf"(?<!\S){re.escape(name)}(?![^\s:,])"
        for name in sorted(names, key=len, reverse=True)
    )
    pattern = f"(?P<name>{old})" + ("" if may_quote else f"|{_QUOTATIONS}")
    return re.sub(pattern, lambda found: names.get(found["name"], ""), text)
