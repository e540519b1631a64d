"""The two ends of an audit: the sheet to fill in, and the filled sheet."""

from dataclasses import replace

import numpy as np

from stylecode import codesets, progress
from stylecode.analysis import audit
from stylecode.analysis.audit import Worksheet
from stylecode.analysis.scoring import scorable
from stylecode.analysis.shares import Split
from stylecode.codesets import CodeSets
from stylecode.errors import InputError, counted
from stylecode.inputs import files
from stylecode.inputs.load import Loaded, load
from stylecode.inputs.verdicts import read_votes
from stylecode.options import Options, Source
from stylecode.result import Note


def load_teams(a: Source, b: Source, options: Options) -> Loaded:
    if options.get("level", "code") != "code":
        raise InputError("An audit judges whole codes. Drop the level.")
    return load([("a", a), ("b", b)], options, "overlap")


def to_judge(loaded: Loaded, sample: int | None) -> Worksheet:
    if sample is not None and sample < 1:
        raise InputError("A sample takes 1 or more encounters.")
    a, b = loaded.sets
    return audit.worksheet(a, b, sample).based_on(loaded.basis)


def audited(a: CodeSets, b: CodeSets, sheets: Source, sampled: bool) -> Split:
    keep, notes = scorable(a, b)
    a, b = codesets.select(keep, a, b)
    several = isinstance(sheets, list | tuple) and all(
        files.is_path(sheet) or hasattr(sheet, "columns") for sheet in sheets
    )
    listed = a | b
    votes = read_votes(sheets if several and sheets else [sheets], listed, sampled)
    if unaudited := int((~votes.covered).sum()):
        message = f"{counted(unaudited, 'encounter')} not on the audit sheet left out of the split."
        notes += (Note("not_audited", unaudited, message),)
    judged = np.repeat(votes.covered, listed.sizes)
    progress.step("Splitting the disagreement")
    a, b, listed = codesets.select(votes.covered, a, b, listed)
    cast = (each[judged] for each in (votes.ayes, votes.noes, votes.rulings))
    result = audit.split(a, b, listed, votes.auditors, *cast)
    result = replace(result, inputs=tuple(votes.inputs)).noting(*notes, *votes.notes)
    return result.signed(sampled=sampled or None)
