"""The two ends of an audit: the sheet to fill in, and the filled sheet."""

from dataclasses import replace

import numpy as np

from stylecode import progress
from stylecode.align.load import between_coders
from stylecode.analysis import audit
from stylecode.analysis.audit import Worksheet
from stylecode.analysis.score import scorable
from stylecode.analysis.split import Split
from stylecode.core import codesets
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Note
from stylecode.core.settings import Settings, Source
from stylecode.core.study import Study
from stylecode.errors import InputError, counted
from stylecode.read import files
from stylecode.read.verdicts import read_votes


def load_teams(a: Source, b: Source, settings: Settings) -> Study:
    if settings.level != "code":
        raise InputError("An audit judges whole codes. Drop the level.")
    return between_coders([a, b], settings)


def to_judge(study: Study, sample: int | None) -> Worksheet:
    if sample is not None and sample < 1:
        raise InputError("A sample takes 1 or more encounters.")
    a, b = study.humans.values()
    return audit.worksheet(a, b, sample).based_on(study.basis)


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
