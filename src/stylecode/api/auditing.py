"""The two ends of an audit: the sheet to fill in, and the filled sheet."""

from dataclasses import replace

from stylecode import codesets, progress
from stylecode.analysis import audit
from stylecode.analysis.audit import Worksheet
from stylecode.analysis.scoring import scorable
from stylecode.analysis.shares import Split
from stylecode.errors import InputError
from stylecode.inputs import files
from stylecode.inputs.load import Loaded, load
from stylecode.inputs.verdicts import read_votes
from stylecode.options import Options, Source


def load_teams(a: Source, b: Source, options: Options) -> Loaded:
    if options.get("level", "code") != "code":
        raise InputError("An audit judges whole codes. Drop the level.")
    return load([("a", a), ("b", b)], options, "overlap")


def to_judge(loaded: Loaded) -> Worksheet:
    return audit.worksheet(*loaded.sets).based_on(loaded.basis)


def audited(loaded: Loaded, sheets: Source) -> Split:
    keep, notes = scorable(*loaded.sets)
    a, b = codesets.select(keep, *loaded.sets)
    several = isinstance(sheets, list | tuple) and all(
        files.is_path(sheet) or hasattr(sheet, "columns") for sheet in sheets
    )
    listed = a | b
    votes = read_votes(sheets if several and sheets else [sheets], listed)
    progress.step("Splitting the disagreement")
    result = audit.split(a, b, listed, votes.auditors, votes.ayes, votes.noes)
    basis = replace(loaded.basis, inputs=(*loaded.basis.inputs, *votes.inputs))
    return result.based_on(basis.noting(*notes, *votes.notes))
