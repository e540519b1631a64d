"""Inputs and settings to a Study, with an account of all that was done to them."""

from collections.abc import Sequence
from dataclasses import replace

from stylecode.align import attributes, naming, rankings, tuning
from stylecode.align.aligned import TRAIN, Aligned, align
from stylecode.align.coverage import Scope
from stylecode.align.tuning import Tune
from stylecode.core.arrays import Ints
from stylecode.core.codes import undotted
from stylecode.core.result import Note, Result
from stylecode.core.settings import FOR_AUDITS, Settings, Source, digest, flag
from stylecode.core.study import Study
from stylecode.errors import InputError, counted
from stylecode.read import lists
from stylecode.read.arrays import Labels, Numbering
from stylecode.read.request import Request

NO_AUDIT = "no_audit"


def against_gold(
    gold: Source,
    preds: Sequence[Source],
    seconds: Sequence[Source] = (),
    settings: Settings | None = None,
    *,
    names: Sequence[str] = (),
    by: Sequence[str] = (),
    uncut: bool = False,
    runs: bool = False,
    labels: Labels = None,
    tune: Tune = None,
    train: Source = None,
) -> Study:
    """Systems, and further human codings, on gold's encounters.

    `names` are the systems'. With `runs`, systems of one name are runs of one system. `by` are
    columns of gold to keep as attributes. With `uncut`, a ranking needs no cut-off. `labels` are
    the codes of arrays' columns. `tune` is a development set's gold and predictions, or one such
    pair for each system. `train` is the training set's gold.
    """
    settings = settings or Settings()
    naming.check(names, len(preds), runs)
    development = tuning.pairs(tune, len(preds), settings)
    sources = [("gold", gold), *(("pred", p) for p in preds), *(("second", s) for s in seconds)]
    sources += [] if train is None else [(TRAIN, train)]
    requests = _requests(sources, settings, [source for pair in development for source in pair])
    requests = [rankings.spared(each) if each.role == "second" else each for each in requests]
    return _study(requests, "gold", Numbering(labels), by, names, development, uncut)


def between_coders(
    codings: Sequence[Source],
    settings: Settings | None = None,
    scope: Scope = "overlap",
    *,
    by: Sequence[str] = (),
    by_coder: bool = False,
) -> Study:
    """Codings of equal standing. With `by_coder`, one input holds the work of them all."""
    if not codings:
        raise InputError("Give at least one coding.")
    roles = [chr(ord("a") + i) if i < 26 else str(i + 1) for i in range(len(codings))]
    requests = _requests(list(zip(roles, codings, strict=True)), settings or Settings())
    requests[0] = replace(requests[0], by_coder=by_coder)
    return _study(requests, scope, Numbering(None), by)


def _study(
    requests: Sequence[Request],
    scope: Scope,
    numbering: Numbering,
    by: Sequence[str],
    names: Sequence[str] = (),
    development: Sequence[tuple[Source, Source]] = (),
    uncut: bool = False,
) -> Study:
    settings = requests[0].settings
    listed = None if settings.encounters is None else lists.read_encounters(settings.encounters)
    allowed = None if settings.codes is None else lists.read_code_list(settings.codes)
    first = replace(requests[0], attributes=attributes.columns(by, settings))
    tested = numbering.of([first, *(each for each in requests[1:] if each.role != TRAIN)])
    trained = numbering.of([each for each in requests if each.role == TRAIN])
    aligned = align([*tested, *trained], scope, listed, allowed, names)

    notes = [*aligned.notes, *rankings.unused_cutoffs(aligned.parts, bool(development))]
    # with_audit takes these notes back.
    for name in (name for name in FOR_AUDITS if "audit" in settings.by_input(name)):
        notes.append(
            Note(NO_AUDIT, 1, f"{flag(name)} audit=... changed nothing: no audit was read.")
        )
    tuned, tuned_on = tuning.thresholds(development, requests, aligned, numbering, allowed, notes)
    numbering.require_labels_used()
    parts, left_uncut = rankings.cut_all(aligned.parts, tuned, uncut, notes)
    training = _training(aligned, notes)

    signature = replace(settings, threshold=None, top_k=None).signature(
        codes=digest(c if c < "A" else undotted(c) for c in allowed) if allowed else "all",
        encounters="shared" if settings.shared else scope,
        listed=None if listed is None else digest(listed.to_pylist()),
        **rankings.signed_cutoffs(parts),
    )
    inputs = (*(part.coding.input for part in (*parts, aligned.training) if part), *tuned_on)
    systems = {p.sets.name: p for p in parts if p.request.is_system}
    study = Study(
        humans={part.sets.name: part.sets for part in parts if not part.request.is_system},
        systems={name: part.sets for name, part in systems.items()},
        settings=replace(settings, codes=allowed),  # a piped list cannot be read again
        basis=Result(inputs=inputs, notes=tuple(notes)).signed(**signature),
        rankings={name: part.ranking for name, part in systems.items() if part.ranking},
        uncut=left_uncut,
        runs=aligned.runs,
        training=training,
    )
    return attributes.attached(study, [p.coding for p in parts], [p.place for p in parts], by)


def _requests(
    sources: Sequence[tuple[str, Source]], settings: Settings, others: Sequence[Source] = ()
) -> list[Request]:
    everything = [*(source for _, source in sources), *others, settings.codes, settings.encounters]
    if sum(isinstance(source, str) and source == "-" for source in everything) > 1:
        raise InputError("Standard input can stand for one file only. Save the other to a file.")
    roles = [role for role, _ in sources]
    settings.check_inputs(roles)

    def prefix(role: str, position: int) -> str:
        return f"{role if roles.count(role) == 1 else position}=" if len(roles) > 1 else ""

    return [
        Request(source, role, position, prefix(role, position), settings)
        for position, (role, source) in enumerate(sources, 1)
    ]


def _training(aligned: Aligned, notes: list[Note]) -> Ints | None:
    """For each code, the number of training encounters that have it."""
    if aligned.training is None:
        return None
    train, gold = aligned.training.sets, aligned.parts[0].sets
    if len(gold.keys) and not train.frequencies[gold.code].any():
        raise InputError(
            f"{train.name}: none of gold's codes is in it. Give --train the training set's codes."
        )
    if count := tuning.copied(gold, train):
        message = f"{train.name}: it holds {counted(count, 'encounter')} of the test set."
        notes.append(Note("trained_on_test", count, message))
    return train.frequencies
