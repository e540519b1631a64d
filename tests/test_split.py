"""Error and style under graded verdicts, against plain Python sets."""

import csv
import random
import subprocess
import sys
from itertools import combinations

import pandas as pd
import pytest
from conftest import CODES, codings, f1, said, write
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from stylecode import explain, formatted, split, worksheet
from stylecode.align.audit import with_audit
from stylecode.align.load import against_gold
from stylecode.measures.audit import audited
from stylecode.measures.counts import by_encounter

WORDS = ["required", "optional", "either", "either 2", "wrong", "yes"]


def grades(words):
    """For each of up to 12 encounters, a verdict on every code."""
    one = st.fixed_dictionaries({code: st.sampled_from(words) for code in CODES})
    return st.lists(one, min_size=12, max_size=12).map(
        lambda each: {f"e{i}": own for i, own in enumerate(each)}
    )


def sheet(verdicts):
    return [
        {"id": key, "code": code, "verdict": verdict}
        for key, own in verdicts.items()
        for code, verdict in own.items()
        if verdict
    ]


def blame(code, other, verdicts):
    """Whose error it is that one coding has a code, and `other` lacks it."""
    verdict = verdicts[code] or "yes"
    if verdict.startswith("either"):
        return "style" if any(verdicts[each] == verdict for each in other) else "other"
    return {"wrong": "holder", "required": "other", "optional": "style"}.get(verdict, "unsettled")


def blames(a, b, verdicts):
    names = {"holder": "a", "other": "b"}, {"holder": "b", "other": "a"}
    return [
        name.get(found := blame(code, other, verdicts), found)
        for own, other, name in ((a, b, names[0]), (b, a, names[1]))
        for code in own - other
    ]


@given(st.integers(2, 3).flatmap(codings), grades(WORDS))
def test_the_parts_of_a_disagreement_agree_with_plain_sets(coders, verdicts):
    assume(any(coders[0] != other for other in coders))
    costs = dict.fromkeys(["a", "b", "style", "unsettled"], 0)
    for a, b in combinations(coders, 2):
        for key in a:
            for part in blames(a[key], b[key], verdicts[key]):
                costs[part] += 1 / len(a[key] | b[key])
    whole = sum(costs.values())
    parts = split(*coders, audit=sheet(verdicts)).parts
    assert parts.error + parts.style + parts.unsettled == approx(1, abs=1e-12)
    assert parts.error == approx((costs["a"] + costs["b"]) / whole)
    assert parts.style == approx(costs["style"] / whole)


@given(codings(2), grades([*WORDS, None]))
def test_the_parts_of_a_loss_agree_with_plain_sets(pair, verdicts):
    gold, pred = pair
    assume(all(any(verdicts[key].values()) for key in gold))
    costs = dict.fromkeys(["a", "b", "style", "unsettled"], 0)
    wrong = missed = 0
    for key, own in ((key, verdicts[key]) for key in gold):
        for part in blames(gold[key], pred[key], own):
            costs[part] += 1 / (len(gold[key]) + len(pred[key])) / len(gold)
        wrong += sum(own[code] == "wrong" for code in gold[key] & pred[key])
        missed += len(needed(own) - {target(c, own) for c in gold[key] | pred[key]})
    result = explain(gold, pred, audit=sheet(verdicts))
    audit = result.audit
    parts = [audit.gold_error, audit.system_error, audit.style, audit.unsettled]
    assert parts == approx(list(costs.values()))
    assert sum(parts) == approx(result.loss, abs=1e-12)
    assert (audit.both.wrong, audit.both.missed) == (wrong, missed)


def target(code, verdicts):
    return verdicts[code] if verdicts[code] in ("either", "either 2") else code


def needed(verdicts):
    return {target(c, verdicts) for c, v in verdicts.items() if v in WORDS[:1] + WORDS[2:4]}


@given(codings(2), grades([*WORDS, None]))
def test_the_audited_score_agrees_with_plain_sets(pair, verdicts):
    gold, pred = pair
    assume(all(any(verdicts[key].values()) for key in gold))
    study = with_audit(against_gold(gold, [pred]), [sheet(verdicts)])
    for name, coding in (("pred", pred), ("gold", gold)):
        scores = []
        for key, own in ((key, verdicts[key]) for key in study.ids.to_pylist()):
            targets = needed(own) | {code for code in gold[key] if own[code] == "yes"}
            false = {code for code in coding[key] if own[code] in ("wrong", None)}
            scores.append(f1(targets, false | ({target(c, own) for c in coding[key]} & targets)))
        found = audited(study, name)
        assert by_encounter(found.targets, found.given).f1.tolist() == approx(scores)
        assert found.unjudged == sum(not verdicts[k][c] for k in gold for c in coding[k])


def test_deleted_codes_are_error_when_graded_and_never_style():
    rng = random.Random(0)
    whole = {f"e{i}": rng.sample(CODES, 4) for i in range(50)}
    thinned = {key: [code for code in own if rng.random() > 0.3] for key, own in whole.items()}
    graded, plain = (
        split(
            whole, thinned, audit=sheet({k: dict.fromkeys(own, word) for k, own in whole.items()})
        )
        for word in ("required", "yes")
    )
    assert tuple(vars(graded.parts).values()) == (1, 0, 0)
    assert tuple(vars(plain.parts).values()) == (0, 0, 1)
    assert "leaves 100.0% unsettled" in " ".join(formatted(plain).split())
    assert "is style" not in formatted(plain)
    assert "Style" not in formatted(plain)


A = {"1": "K59.09 Z79.84", "2": "K59.09 Z79.4 I10", "3": "J06.9", "4": "J06.9 E11.9", "5": "I10"}
B = {"1": "K59.00", "2": "K59.00 Z79.4 I10", "3": "J02.9", "4": "J02.9", "5": "I10"}
CHOICE, SORE = {"K59.09": "either", "K59.00": "either"}, {"J06.9": "wrong", "J02.9": "required"}
VERDICTS = {
    "1": CHOICE | {"Z79.84": "optional"},
    "2": CHOICE | {"Z79.4": "optional", "I10": "required"},
    "3": SORE,
    "4": SORE | {"E11.9": "required"},
    "5": {"I10": "wrong", "I11.0": "required"},
}


def test_the_open_decisions_and_each_coders_errors():
    result = split(A, B, audit=sheet(VERDICTS))
    choice, drugs = result.decisions
    assert (choice.name, choice.encounters, choice.disputed) == ("K59.00 or K59.09", 2, 2)
    assert [habit.gave for habit in choice.habits] == [{"K59.09": 2}, {"K59.00": 2}]
    assert (drugs.name, drugs.codes, drugs.disputed) == ("Z79", ("Z79.4", "Z79.84"), 1)
    assert [(habit.encounters, habit.gave_none) for habit in drugs.habits] == [(2, 0), (2, 1)]
    assert [(m.coder, m.wrong, m.right, m.count) for m in result.mistakes] == [
        ("a", "J06.9", "J02.9", 2),
        ("a", "I10", "I11.0", 1),
        ("b", None, "E11.9", 1),
        ("b", "I10", "I11.0", 1),
    ]
    assert [(team.rejected, team.missed) for team in result.teams] == [(3, 3), (1, 2)]
    assert (result.both.wrong, result.both.missed) == (1, 1)


@pytest.mark.parametrize(("other", "paired"), [("J20.9", True), ("I10", False)])
def test_codes_of_different_chapters_pair_only_if_a_coder_gave_the_right_one(other, paired):
    verdicts = {"1": {"R05.9": "wrong", "J20.9": "required", "I10": "optional"}}
    first = split({"1": "R05.9"}, {"1": other}, audit=sheet(verdicts)).mistakes[0]
    assert ((first.wrong, first.right) == ("R05.9", "J20.9")) == paired


def test_text_says_how_many_more_and_markdown_has_all():
    codes = [f"Z{n}" for n in range(20, 35)]
    a, b = write("a.json", {"1": codes}), write("b.json", {"1": []})
    audit = write("s.json", sheet({"1": dict.fromkeys(codes, "optional")}))
    assert "and 5 more" in said("split", a, b, "--audit", audit)
    assert all(
        code in said("split", a, b, "--audit", audit, "--format", "markdown") for code in codes
    )


def filled(result):
    return [row | {"verdict": VERDICTS[row["encounter_id"]][row["code"]]} for row in result.rows()]


def test_a_sheet_of_disputed_encounters_gives_the_same_shares():
    whole = split(A, B, audit=filled(worksheet(A, B)))
    part = split(A, B, audit=filled(worksheet(A, B, disputed=True)))
    assert (part.parts, part.jaccard_before) == (whole.parts, whole.jaccard_before)
    assert part.error_share == approx(whole.error_share)
    assert (part.disputed_only, part.jaccard_after, part.both) == (True, None, None)
    assert "only encounters with a disagreement" in " ".join(formatted(part).split())


def test_a_loss_needs_no_verdicts_where_nothing_was_lost():
    whole = explain(A, B, audit=filled(worksheet(A, B)))
    part = explain(A, B, audit=filled(worksheet(A, B, disputed=True)))
    assert (part.encounters, part.audit.encounters, part.loss) == (5, 4, whole.loss)
    assert part.audit.gold_error == whole.audit.gold_error
    sample = explain(A, B, audit=sheet({"3": SORE}))
    assert (sample.encounters, sample.loss, sample.audit.gold_error) == (1, 1, 1)


def test_a_sheet_with_no_agreed_encounter_is_no_random_sample():
    gold = {str(i): "I10" for i in range(40)}
    pred = gold | {str(i): "I10 Z23" for i in range(20)}

    def is_disputed_only(keys):
        verdicts = {str(key): {"I10": "required", "Z23": "optional"} for key in keys}
        return with_audit(against_gold(gold, [pred]), [sheet(verdicts)]).audit.disputed_only

    assert is_disputed_only(range(15))
    assert not is_disputed_only(range(3))  # 1 random sample in 8 looks like this
    assert not is_disputed_only(range(21))


@pytest.mark.parametrize("name", ["s.csv", "s.xlsx"])
def test_a_disputed_sheet_says_so_whichever_codings_it_meets(name):
    """Gold and the system agree everywhere, so only the sheet can tell."""
    rows = pd.DataFrame(filled(worksheet(A, B, disputed=True, sample=2)))
    (rows.to_csv if name == "s.csv" else rows.to_excel)(name, index=False)
    assert explain(A, A, audit=name).audit.disputed_only
    assert split(A, B, audit=name, sampled=True).jaccard_after is None


def test_coders_who_take_turns_in_one_file():
    """Encounter 1 has one pair, and each of encounter 2's three pairs weighs a third."""
    rows = "1,P,I10\n1,Q,I10;Z23\n2,P,J06.9\n2,Q,J02.9\n2,R,J02.9\n3,R,I10\n"
    verdicts = {"1": {"I10": "required", "Z23": "optional"}, "2": SORE}
    result = split(write("all.csv", "id,coder,codes\n" + rows), audit=sheet(verdicts))
    assert result.parts.error == approx((2 / 3) / (1 / 2 + 2 / 3))
    assert [(m.coder, m.wrong, m.right) for m in result.mistakes] == [("P", "J06.9", "J02.9")]


def test_two_figures_need_no_numpy():
    program = (
        "import stylecode, sys; print(stylecode.formatted(stylecode.split(before=7, after=8)))"
    )
    program += "; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_the_real_teams_under_a_made_up_audit(reference):
    """It rejects every code that only the second team has."""
    y, m = reference / "aci-y" / "code_test.csv", reference / "aci-m" / "codes.csv"
    ours = {(r["Document ID"], r["ICD10"]) for r in csv.DictReader(y.read_text().splitlines())}
    for disputed in (False, True):
        rows = worksheet(y, m, disputed=disputed).rows()
        audit = [row | {"verdict": (row["encounter_id"], row["code"]) in ours} for row in rows]
        result = split(y, m, audit=audit)
        assert (result.disputed.rejected, result.disputed.codes) == (52, 105)
        assert (result.parts.error, result.error_share) == approx((0.484931, 0.123896), abs=1e-6)
