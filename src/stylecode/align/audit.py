"""Filled audit sheets, aligned with a study."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from stylecode import progress
from stylecode.align.load import NO_AUDIT, against_gold, between_coders
from stylecode.align.sets import limited
from stylecode.align.vocabulary import Vocabulary
from stylecode.align.votes import Placed, vote
from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.audit import DISPUTED_COLUMN, DISPUTED_ONLY, Audit, Verdict, disputed, union
from stylecode.core.codes import Speller, untagged
from stylecode.core.codesets import CodeSets
from stylecode.core.matrix import Matrix
from stylecode.core.ranking import Ranking
from stylecode.core.result import Note
from stylecode.core.settings import Settings, Source
from stylecode.core.study import Study
from stylecode.errors import InputError, counted, quoted
from stylecode.read.audit import read_sheets
from stylecode.read.request import Ballot

_BY_CHANCE = 0.001


def auditable(
    codings: Sequence[Source],
    settings: Settings,
    systems: Sequence[Source] = (),
    by: Sequence[str] = (),
) -> Study:
    """Coders of equal standing or, with systems, all codings on the first one's encounters."""
    _require_whole_codes(settings)
    if systems and codings:
        return against_gold(codings[0], systems, codings[1:], settings, by=by)
    study = between_coders(codings, settings, by=by, by_coder=len(codings) == 1)
    if len(study.humans) < 2:
        raise InputError("Give two or more codings, or one with a column that names the coder.")
    return study


def with_audit(study: Study, sheets: Sequence[Source], sampled: bool = False) -> Study:
    """The study with its audit, and with the codes that only the auditors gave.

    The audited encounters are those with a verdict. Between coders, with no system, the rule is
    stricter: each of their codes needs a verdict or, if `sampled`, each in an encounter on a sheet.
    """
    _require_whole_codes(study.settings)
    progress.step("Reading the audit")
    read = read_sheets(sheets, study.settings)
    study, keys = _keyed(study, read.ballots)
    listed = _listed(study, keys)
    placed = [
        Placed(ballot, listed.find(own)) for ballot, own in zip(read.ballots, keys, strict=True)
    ]
    humans = study.humans.values()
    by_humans = union(humans)
    by_human = listed.within(by_humans)
    by_anyone = np.any([by_human, *map(listed.within, study.systems.values())], axis=0)
    audit, added = vote(placed, listed, by_human, by_anyone)

    is_marked = any(DISPUTED_COLUMN in each.unread_columns for each in read.inputs)
    is_strict = len(humans) > 1 and not study.systems
    seen = (listed if is_strict else listed.where(audit.verdicts != Verdict.UNJUDGED)).sizes > 0
    is_whole = is_strict and not (sampled and seen.any())
    disputed_only = is_marked or _is_disputed_only(study, seen, 1 if is_whole else _BY_CHANCE)
    if is_whole:
        seen = seen | (disputed(humans, []) if disputed_only else True)
    if is_strict and np.count_nonzero(audit.verdicts * by_human) < by_humans.sizes[seen].sum():
        raise _without_verdicts(study, placed, audit, by_humans, seen)
    if not seen.any():
        raise InputError(
            f"{read.inputs[0].name}: it has no verdict on any of these encounters. Fill it in, and "
            "check that it was made from these codings, and that its ids are unchanged."
        )
    notes = tuple(note for note in study.basis.notes if note.kind != NO_AUDIT)
    basis = replace(study.basis, inputs=study.basis.inputs + read.inputs, notes=notes)
    basis = basis.signed(audit=_digest(audit))
    audit = replace(audit, listed=replace(listed, seen=seen), disputed_only=disputed_only)
    basis = basis.noting(*read.notes, *_notes(audit, keys, added))
    return replace(study, audit=audit, basis=basis)


def _require_whole_codes(settings: Settings) -> None:
    if settings.level != "code":
        raise InputError("An audit judges whole codes. Drop --level.")


def _keyed(study: Study, ballots: Sequence[Ballot]) -> tuple[Study, list[Ints]]:
    """The study with all the sheets' codes, and a key for each entry of each ballot.

    The key is negative for an encounter that is not in the study.
    """
    known = set(study.gold.codes)
    spellings = [ballot.codes.values.to_pylist() for ballot in ballots]
    unknown = set().union(*spellings) - known
    changes = Speller(known).respell(unknown)[0] if unknown else {}
    unknown -= changes.keys()
    changes |= Speller({code for code in unknown if "." in code}).respell(unknown)[0]
    if added := unknown - changes.keys():
        study = _widened(study, sorted(known | added))
    ids, codes = study.ids, study.gold.codes
    place = {code: i for i, code in enumerate(codes)}
    keys = []
    for ballot, own in zip(ballots, spellings, strict=True):
        code = np.array([place[changes.get(spelling, spelling)] for spelling in own], np.int32)
        encounter = arrays.positions(ballot.ids.values, ids)[ballot.ids.index]
        keys.append(codesets.pack(ids, codes, encounter, code[ballot.codes.index]))
    return study, _with_systems(study, keys, place)


def _with_systems(study: Study, keys: list[Ints], place: Mapping[str, int]) -> list[Ints]:
    """Where two systems share a spelling, a row is about the one that its encounter has."""
    tagged = [code for code in place if untagged(code) != code and untagged(code) in place]
    if not tagged:
        return keys
    given = union([*study.humans.values(), *study.systems.values()])
    for own, code in product(keys, tagged):
        plain = place[untagged(code)]
        at = np.flatnonzero((given.having(own).code == plain) & (own >= 0))
        other = own[at] + (place[code] - plain)
        own[at] = np.where((given.find(own[at]) < 0) & (given.find(other) >= 0), other, own[at])
    return keys


def _widened(study: Study, codes: list[str]) -> Study:
    """The same study over a longer list of codes."""
    place = arrays.positions(arrays.texts(study.gold.codes), arrays.texts(codes))

    def moved(coding: CodeSets) -> CodeSets:
        keys = codesets.pack(coding.ids, codes, coding.encounter, place[coding.code])
        return replace(coding, codes=codes, keys=keys)

    def moved_ranking(ranking: Ranking) -> Ranking:
        if isinstance(ranking, Matrix):
            ranking = replace(ranking, code_of=np.append(place, -1)[ranking.code_of])
        return replace(ranking, sets=moved(ranking.sets))

    training = None
    if study.training is not None:
        training = np.zeros(len(codes), study.training.dtype)
        training[place] = study.training
    return replace(
        study,
        humans={name: moved(coding) for name, coding in study.humans.items()},
        systems={name: moved(coding) for name, coding in study.systems.items()},
        rankings={name: moved_ranking(ranking) for name, ranking in study.rankings.items()},
        training=training,
    )


def _listed(study: Study, keys: Sequence[Ints]) -> CodeSets:
    """The codes on the sheets, less those that a code list leaves out."""
    gold = study.gold
    listed = gold.having(np.concatenate(keys)).in_order()
    listed = replace(listed, name="audit", emptied=np.zeros(len(gold), np.bool_))
    if study.settings.codes is None:
        return listed
    vocabulary = Vocabulary(list(gold.codes), [], gold.systems, Speller(set(gold.systems.gold)), [])
    allowed = study.settings.codes
    return limited(
        [listed, *study.humans.values(), *study.systems.values()], allowed, vocabulary, "code", []
    )[0]


def _is_disputed_only(study: Study, on_sheet: Mask, by_chance: float) -> bool:
    """Whether the sheets pass over every encounter on which the codings agree.

    `by_chance` is how rarely a random sample of their size may do so.
    """
    codings = [*study.humans.values(), *study.systems.values()]
    coded = np.any([coding.sizes > 0 for coding in codings], axis=0)
    if len(codings) < 2 or not on_sheet.any() or on_sheet[coded].all():
        return False
    agreed = coded & ~disputed(study.humans.values(), study.systems.values())
    if not agreed.any() or (agreed & on_sheet).any():
        return False
    return bool((1 - agreed.sum() / coded.sum()) ** on_sheet.sum() < by_chance)


def _without_verdicts(
    study: Study, placed: Sequence[Placed], audit: Audit, given: CodeSets, audited: Mask
) -> InputError:
    lacking = given.where(
        (audit.verdicts_on(given) == Verdict.UNJUDGED) & np.repeat(audited, given.sizes)
    )
    first = sorted(zip(study.labels(lacking.encounter[:1000]), lacking.code[:1000], strict=True))
    shown = ", ".join(f"{quoted(given.codes[c])} in {quoted(label)}" for label, c in first[:3])
    problem = f"{counted(len(lacking.keys), 'code')} without a verdict ({shown})."
    is_lacking = np.append(audit.listed.within(lacking), False)
    for each in (each for each in placed if is_lacking[each.at].any()):
        return each.ballot.error(f"{problem} Give each one.", int(is_lacking[each.at].argmax()))
    on_sheet = audit.listed.sizes > 0
    is_sample = on_sheet.any() and not on_sheet[lacking.encounter].any()
    if is_sample and all((each.at >= 0).all() for each in placed):
        return InputError(
            f"{placed[0].ballot.auditor}: it has {on_sheet.sum():,} of the "
            f"{counted(int(audited.sum()), 'encounter')}, which leaves {problem} If it is a "
            "sample, add --sampled. If not, add the others."
        )
    is_given = np.append(audit.listed.within(given), False)
    way_out = "Add them, or if the sheet is a sample of the encounters, add --sampled."
    for each in (each for each in placed if not is_given[each.at].all()):
        return each.ballot.error(
            f"this row is in no coding, and there are {problem} They have no row. Check that a "
            "spreadsheet has not changed ids or codes, as by dropping zeros, and that the sheet "
            f"was made from these codings. {way_out}",
            int(is_given[each.at].argmin()),
        )
    return InputError(f"{placed[0].ballot.auditor}: {problem} They have no row. {way_out}")


def _notes(audit: Audit, keys: Sequence[Ints], added: Mask) -> list[Note]:
    votes = audit.ayes + audit.noes
    found = {
        "not_audited": (
            ~(audit.seen | audit.listed.emptied),
            "encounter",
            "not audited, and left out of audited figures",
        ),
        "unused_verdicts": (
            np.concatenate([own < 0 for own in keys]),
            "row",
            "on the audit sheet left out, for encounters outside these codings",
        ),
        "added_codes": (added, "blank row", "taken as added by the auditor, and so as required"),
        "partly_judged": (
            (votes > 0) & (votes < len(audit.auditors)),
            "code",
            "judged by only some of the auditors",
        ),
        "final_verdicts": (audit.ruled, "code", "decided by a final verdict, whatever the votes"),
    }
    notes = [
        Note(kind, count, f"{counted(count, noun)} {what}.")
        for kind, (chosen, noun, what) in found.items()
        if (count := int(np.count_nonzero(chosen)))
    ]
    return notes + [Note("disputed_only", 1, DISPUTED_ONLY)] * audit.disputed_only


def _digest(audit: Audit) -> str:
    """A short name for the verdicts, whatever the order of rows and the study's other codes."""
    listed = audit.listed
    names = np.array([zlib.crc32(code.encode()) for code in listed.codes], np.uint64)
    entries = names.take(listed.code)
    entries *= audit.verdicts.view(np.uint8)
    in_choice = np.flatnonzero(audit.choices >= 0)
    entries[in_choice] *= names[audit.choices[in_choice]] | np.uint64(1)
    sums, sizes = np.zeros(len(listed), np.uint64), listed.sizes  # a sum may wrap around
    sums[sizes > 0] = np.add.reduceat(entries, (np.cumsum(sizes) - sizes)[sizes > 0])
    by_id = arrays.order(listed.ids)
    by_id = by_id[sums[by_id] > 0]
    hashed = hashlib.sha256(sums[by_id].astype("<u8").tobytes())
    hashed.update("\n".join(arrays.take(listed.ids, by_id).to_pylist()).encode())
    return hashed.hexdigest()[:8]
