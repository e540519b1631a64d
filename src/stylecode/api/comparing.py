"""`compare`, `explain`, and the findings for a report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from stylecode import codesets, progress
from stylecode.analysis import comparison, findings, loss
from stylecode.analysis.comparison import Comparison
from stylecode.analysis.findings import Report
from stylecode.analysis.loss import Explanation
from stylecode.analysis.scoring import double_coded
from stylecode.api.auditing import audited
from stylecode.api.scoring import cast, known_jaccard, roles
from stylecode.errors import InputError
from stylecode.inputs.load import align, load, read
from stylecode.options import Options, Source
from stylecode.scale import Typed


def compare(
    gold: Source,
    *preds: Source,
    second: Source = None,
    jaccard: Typed | None = None,
    names: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Rank two or more systems on the same encounters, and test each pair."""
    if len(preds) < 2:
        raise InputError("A comparison takes two or more systems, each as an argument of its own.")
    agreement = known_jaccard(jaccard, second)
    loaded = load(roles(gold, preds, second), options)
    result = comparison.compare(*cast(loaded, second, names), agreement)
    return result.signed(jaccard=agreement).based_on(loaded.basis)


def explain(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    encounter: str | int | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """Itemise 1 - F1 by cause, over all encounters or for one."""
    loaded = load(roles(gold, [pred], second), options)
    truth, (system,), team = cast(loaded, second)
    progress.step("Itemising the loss")
    chosen = None if encounter is None else str(encounter)
    result = loss.explain(truth, system, team, chosen, options.get("level", "code") == "code")
    edition = result.validity.edition if result.validity else None
    return result.signed(edition=edition).based_on(loaded.basis)


def gather(
    gold: Source,
    preds: Sequence[Source],
    second: Source,
    jaccard: Typed | None,
    audit: Source,
    sampled: bool,
    names: Sequence[str] | None,
    options: Options,
) -> Report:
    if not preds:
        raise InputError("A report takes one or more systems.")
    if audit is not None and second is None:
        raise InputError("An audit judges the codes of two teams. Add --second FILE.")
    agreement = known_jaccard(jaccard, second)
    codings = read(roles(gold, preds, second), options)
    loaded = align(codings, options, "gold")
    progress.step("Gathering the findings")
    whole_codes = options.get("level", "code") == "code"
    report = findings.gather(*cast(loaded, second, names), agreement, whole_codes)
    report = report.signed(jaccard=agreement).based_on(loaded.basis)
    if audit is None:
        return report
    if not whole_codes:  # verdicts are on whole codes
        loaded = align(codings, options | {"level": "code"}, "gold")
    teams = loaded.sets[0], loaded.sets[-1]
    a, b = codesets.select(double_coded(*teams), *teams)
    split = audited(a, b, audit, sampled)
    notes = (note for note in split.notes if note not in report.notes)
    return replace(report, split=split, inputs=report.inputs + split.inputs).noting(*notes)
