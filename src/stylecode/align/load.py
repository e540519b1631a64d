"""Inputs and settings to a Study, with an account of all that was done to them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stylecode import progress
from stylecode.align import attributes, rankings
from stylecode.align.coverage import Scope, cover
from stylecode.align.sets import levelled, limited, packed
from stylecode.align.vocabulary import pin_versions, resolve
from stylecode.core.arrays import in_parallel
from stylecode.core.codes import undotted
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Note, Result
from stylecode.core.settings import Settings, Source, digest
from stylecode.core.study import Study
from stylecode.errors import InputError, counted
from stylecode.read import lists
from stylecode.read.coding import read_all
from stylecode.read.request import Coding, Request


def against_gold(
    gold: Source,
    preds: Sequence[Source],
    seconds: Sequence[Source] = (),
    settings: Settings | None = None,
    *,
    names: Sequence[str] = (),
    by: Sequence[str] = (),
    uncut: bool = False,
) -> Study:
    """Systems, and further human codings, on gold's encounters.

    `names` are the systems'. `by` are columns of gold to keep as attributes. With `uncut`, a
    ranking needs no cut-off.
    """
    if names and (len(set(names)) != len(names) or len(names) != len(preds)):
        raise InputError(f"Give {len(preds)} different names, one for each system.")
    sources = [("gold", gold), *(("pred", p) for p in preds), *(("second", s) for s in seconds)]
    return _study(sources, settings or Settings(), "gold", names, by, uncut=uncut)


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
    sources = list(zip(roles, codings, strict=True))
    return _study(sources, settings or Settings(), scope, (), by, by_coder=by_coder)


def _study(
    sources: Sequence[tuple[str, Source]],
    settings: Settings,
    scope: Scope,
    system_names: Sequence[str],
    by: Sequence[str],
    *,
    by_coder: bool = False,
    uncut: bool = False,
) -> Study:
    progress.step(f"Reading {counted(len(sources), 'input')}")
    requests = _requests(sources, settings)
    wanted = attributes.columns(by, settings)
    requests[0] = replace(requests[0], attributes=wanted, by_coder=by_coder)
    found = read_all(requests)
    codings = [coding for own in found for coding in own]
    requests = [request for request, own in zip(requests, found, strict=True) for _ in own]

    progress.step("Matching encounters and codes")
    listed = None if settings.encounters is None else lists.read_encounters(settings.encounters)
    coverage = cover(codings, scope, listed, settings.strict, settings.shared)
    codings = pin_versions(codings, coverage.places, len(coverage.ids))
    vocabulary = resolve(codings, scope == "gold", whole_codes=settings.level == "code")
    notes = [*coverage.notes, *(note for c in codings for note in c.notes), *vocabulary.notes]
    names = _names(codings, system_names)

    def pack(i: int) -> tuple[CodeSets, list[Note]]:
        where = coverage.ids, coverage.places[i], coverage.seen[i]
        return packed(codings[i], names[i], *where, vocabulary, i)

    sets = []
    for own, told in in_parallel(pack, range(len(codings))):
        sets.append(own)
        notes += told
    allowed = None if settings.codes is None else lists.read_code_list(settings.codes)
    if allowed is not None:
        sets = limited(sets, allowed, vocabulary, settings.level, notes)
    if settings.level != "code":
        sets = levelled(sets, settings.level, notes)
    cuts = rankings.cut_all(sets, codings, requests, notes, uncut)

    signature = settings.signature(
        codes=digest(c if c < "A" else undotted(c) for c in allowed) if allowed else "all",
        encounters="shared" if settings.shared else scope,
        listed=None if listed is None else digest(listed.to_pylist()),
        threshold=cuts.threshold,
    )
    of_system = [request.is_system for request in requests]
    study = Study(
        humans={
            s.name: s for s, is_system in zip(cuts.sets, of_system, strict=True) if not is_system
        },
        systems={s.name: s for s, is_system in zip(cuts.sets, of_system, strict=True) if is_system},
        settings=settings,
        basis=Result(inputs=tuple(c.input for c in codings), notes=tuple(notes)).signed(
            **signature
        ),
        rankings=cuts.rankings,
        uncut=cuts.uncut,
    )
    return attributes.attached(study, codings, coverage.places, by)


def _requests(sources: Sequence[tuple[str, Source]], settings: Settings) -> list[Request]:
    everything = [*(source for _, source in sources), settings.codes, settings.encounters]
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


def _names(codings: Sequence[Coding], system_names: Sequence[str]) -> list[str]:
    given, names = iter(system_names), _short_names(codings)
    return [
        next(given, name) if coding.input.role == "pred" else name
        for coding, name in zip(codings, names, strict=True)
    ]


def _short_names(codings: Sequence[Coding]) -> list[str]:
    """The shortest kind of name that tells the inputs apart."""
    inputs = [coding.input for coding in codings]
    stems = [Path(each.name.removesuffix(".gz")).stem for each in inputs]
    kinds = [
        [
            each.name if "(sheet" in each.name else stem
            for each, stem in zip(inputs, stems, strict=True)
        ],
        [f"{Path(each.name).parent.name}/{stem}" for each, stem in zip(inputs, stems, strict=True)],
        [each.name for each in inputs],
        [each.code_columns[0] for each in inputs],
        [each.role for each in inputs],
    ]
    numbered = [f"{stem} ({i})" for i, stem in enumerate(stems, 1)]
    return next((names for names in kinds if len(set(names)) == len(names)), numbered)
