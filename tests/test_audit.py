"""Reading verdicts: their words, several auditors, and faults in a sheet."""

import numpy as np
import pandas as pd
import pytest
from conftest import notes, refusal, run_json, said, write
from nltk.metrics import AnnotationTask
from pytest import approx

from stylecode import explain, split, worksheet
from stylecode.align.audit import with_audit
from stylecode.align.load import against_gold
from stylecode.core.settings import Settings
from stylecode.measures.audit import audited

# An extra code that is wrong, a miscode, a matter of style, and agreement.
OURS = {"1": "I10 R05.9", "2": "G56.02", "3": "I10 Z23", "4": "J06.9"}
THEIRS = {"1": "I10", "2": "G56.01", "3": "I10", "4": "J06.9"}
ROWS = [("1", "I10"), ("1", "R05.9"), ("2", "G56.01"), ("2", "G56.02")]
ROWS += [("3", "I10"), ("3", "Z23"), ("4", "J06.9")]
WRONG = {"R05.9", "G56.01"}


def sheet(wrong=WRONG, words=("yes", "no"), who=""):
    return "".join(f"{key},{code},{words[code in wrong]}{who}\n" for key, code in ROWS)


def teams():
    return write("a.json", OURS), write("b.json", THEIRS)


@pytest.mark.parametrize(
    "words",
    [("yes", "no"), ("Y", " n "), ("1", "0"), ("TRUE", "False"), ("defensible", "Rejected")],
)
def test_three_parts(words):
    """Jaccards of 1/2, 0, 1/2, 1 become 1, 0, 1/2, 1."""
    result = split(OURS, THEIRS, audit=write("s.csv", "id,code,verdict\n" + sheet(words=words)))
    assert (result.jaccard_before, result.jaccard_after) == (1 / 2, 5 / 8)
    assert (result.error_share, result.residual_share, result.upheld_share) == (1 / 4, 1 / 2, 1 / 4)
    assert (result.style_share, result.ceiling_before) == approx((3 / 4, 2 / 3))
    assert (result.disputed.codes, result.disputed.rejected, result.disputed.upheld) == (4, 2, 2)
    assert [(team.codes, team.rejected) for team in result.teams] == [(6, 1), (4, 1)]
    assert {each.code for each in result.errors} == WRONG
    assert [each.code for each in result.upheld_disagreements] == ["Z23"]


VOTES = {"P": WRONG, "Q": {"R05.9", "Z23"}}


def by_column():
    rows = "".join(sheet(wrong, who=f",{who}") for who, wrong in VOTES.items())
    return [write("s.csv", "id,code,verdict,Auditor\n" + rows)]


def by_file():
    return [write(f"{who}.csv", "id,code,verdict\n" + sheet(wrong)) for who, wrong in VOTES.items()]


def by_sheet():
    with pd.ExcelWriter("s.xlsx", engine="openpyxl") as book:
        for path in by_file():
            pd.read_csv(path).to_excel(book, sheet_name=path.stem, index=False)
    return ["s.xlsx"]


def side_by_side():
    p, q = map(pd.read_csv, by_file())
    return [p.rename(columns={"verdict": "Auditor 1"}).assign(**{"Auditor 2": q.verdict})]


@pytest.mark.parametrize("layout", [by_column, by_file, by_sheet, side_by_side])
def test_several_auditors(layout):
    result = split(OURS, THEIRS, audit=layout())
    auditors = result.auditors
    assert (result.disputed.rejected, auditors.ties, auditors.agreement) == (1, 2, approx(5 / 7))
    assert (auditors.strictest.error_share, auditors.most_lenient.error_share) == (1 / 2, 1 / 4)
    data = [(who, row, row[1] in wrong) for who, wrong in VOTES.items() for row in ROWS]
    assert auditors.alpha == approx(AnnotationTask(data).alpha())


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (sheet().replace("Z23,yes", "Z23,maybe"), "line 7: 'maybe' is not a verdict"),
        (sheet().replace("Z23,yes", "Z23,"), "line 7: 1 code without a verdict ('Z23' in '3')"),
        (sheet().replace("3,Z23,yes\n", ""), "('Z23' in '3'). They have no row"),
        (sheet() + "1,i10,no\n", "line 9: this verdict contradicts"),
    ],
)
def test_faults_in_a_sheet_have_their_row(rows, words):
    audit = write("s.csv", "id,code,verdict\n" + rows)
    assert words in refusal("split", *teams(), "--audit", audit)


def test_from_two_figures():
    result = run_json("split", "--before", "0.73", "--after", "77%")
    assert (result["error_share"], result["style_share"]) == approx((4 / 27, 23 / 27))
    text = said("split", "--before", "0.73", "--after", "0.77")
    assert all(part in text for part in ("14.8%", "85.2%", "low estimate"))
    assert "negative" in said("split", "--before", "0.8", "--after", "0.7")
    assert "undefined" in said("split", "--before", "1", "--after", "1")


def test_an_audit_of_a_sample():
    sheet = worksheet(OURS, THEIRS, sample=2).to_frame()
    chosen = set(sheet["encounter_id"])
    assert len(chosen) == 2
    sheet["verdict"] = ["no" if code in WRONG else "yes" for code in sheet["code"]]
    result = split(OURS, THEIRS, audit=sheet, sampled=True)
    before = {"1": 0.5, "2": 0, "3": 0.5, "4": 1}
    assert result.jaccard_before == approx(sum(before[key] for key in chosen) / 2)
    with pytest.raises(ValueError, match="`sampled`"):
        split(OURS, THEIRS, audit=sheet)


@pytest.mark.parametrize(
    ("name", "value"),
    [("Auditor Confidence", 1), ("correct code", "I10"), ("Verdict Rationale", "See the note")],
)
def test_other_columns_are_no_verdicts(name, value):
    path = write("s.csv", f"id,code,verdict,{name}\n" + sheet(who=f",{value}"))
    assert split(OURS, THEIRS, audit=path).jaccard_after == 5 / 8


def test_a_column_whose_yes_rejects_is_not_read_as_verdicts():
    with pytest.raises(ValueError, match="no verdicts"):
        split(OURS, THEIRS, audit=write("s.csv", "id,code,Auditor Rejected\n" + sheet()))


def test_an_unread_column_of_yes_and_no_is_named():
    path = write("s.csv", "id,code,verdict,Second opinion\n" + sheet(who=",no"))
    assert "not read: 'Second opinion'" in split(OURS, THEIRS, audit=path).notes[0].message


@pytest.mark.parametrize("name", ["final verdict", "Adjudicated"])
def test_a_final_verdict_settles_a_tie(name):
    final = write("final.csv", f"id,code,{name}\n2,G56.01,no\n")
    result = split(OURS, THEIRS, audit=[*by_file(), final])
    assert {each.code for each in result.errors} == WRONG
    assert (len(result.auditors.names), result.auditors.ties) == (2, 1)


def verdicts(*sheets, gold="I10 K59.00 K59.09 R05.9 Z23"):
    """The verdicts in encounter 1, from a mapping of code to verdict for each auditor."""
    files = [
        write(f"{i}.csv", "id,code,verdict\n" + "".join(f"1,{c},{v}\n" for c, v in own.items()))
        for i, own in enumerate(sheets)
    ]
    lines = explain({"1": gold}, {"1": gold}, audit=files, encounter="1").lines
    return {line.code: line.verdict for line in lines if line.verdict}


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [
        (["required", "required", "optional"], "required"),
        (["required", "required", "wrong"], "required"),
        (["required", "wrong", "no"], "wrong"),
        (["required", "optional"], "optional"),
        (["required", "optional", "wrong"], "optional"),
        (["required", "wrong"], "yes"),
        (["required", "yes"], "yes"),
        (["optional", "yes", "yes"], "yes"),
        (["either", "required"], "optional"),
        (["Either", "either 1", "wrong"], "either"),
        ([" Required. "], "required"),
    ],
)
def test_a_code_is_required_only_if_most_say_so(votes, verdict):
    assert verdicts(*({"I10": vote} for vote in votes)) == {"I10": verdict}


def test_auditors_may_number_their_choices_differently():
    ours = {"K59.00": "either", "K59.09": "either", "R05.9": "either 2", "Z23": "Either2"}
    theirs = {"K59.00": "either 2", "K59.09": "either 2", "R05.9": "either", "Z23": "either"}
    assert verdicts(ours, theirs) == ours | {"Z23": "either 2"}


def test_an_added_row_is_required_if_most_auditors_added_it():
    plain, adds = {"I10": "required"}, {"I10": "required", "e119": ""}
    assert verdicts(adds, gold="I10")["E119"] == "required"
    assert verdicts(adds, adds, plain, gold="I10")["E119"] == "required"
    assert verdicts(adds, plain, plain, gold="I10")["E119"] == "yes"


def test_an_unfinished_sheet_makes_no_code_required():
    """The sheet also lists another team's codes, and the auditor has not reached encounter 2."""
    audit = write("s.csv", "id,code,verdict\n1,I10,required\n2,I10,\n2,Z23,\n3,R05.9,\n")
    gold = {"1": "I10", "2": "I10", "3": []}
    study = with_audit(against_gold(gold, [gold]), [audit])
    assert audited(study, "pred").targets.to_dict() == {"1": ["I10"]}
    assert notes(study.basis)["not_audited"] == 2


def test_a_sheet_without_verdicts_on_these_encounters_is_refused():
    for rows in ("1,I10,\n", "9,I10,required\n"):
        with pytest.raises(ValueError, match="no verdict on any"):
            explain(OURS, THEIRS, audit=write("s.csv", "id,code,verdict\n" + rows))


def test_an_audit_judges_whole_codes():
    audit = write("s.csv", "id,code,verdict\n" + sheet())
    assert "Drop --level" in refusal("explain", *teams(), "--audit", audit, "--level", "category")


def test_a_code_list_applies_to_the_auditors_codes():
    audit = write("s.csv", "id,code,verdict\n1,I10,required\n1,Z23,required\n1,E11.9,required\n")
    study = against_gold({"1": "I10"}, [{"1": "I10"}], settings=Settings(codes=["I10", "E119"]))
    assert audited(with_audit(study, [audit]), "pred").targets.to_dict() == {"1": ["E11.9", "I10"]}


def test_the_auditors_own_codes_leave_a_ranking_as_it_was():
    scores, labels = np.array([[0.2, 0.9, 0.6]]), ["I10", "R05.9", "Z23"]
    study = against_gold([["I10"]], [scores], settings=Settings(top_k=1), labels=labels)
    study = with_audit(study, [write("s.csv", "id,code,verdict\n0,I10,yes\n0,A09,required\n")])
    assert study.systems["pred"].of(0) == ["R05.9"]
    assert study.rankings["pred"].cut(None, 2).of(0) == ["R05.9", "Z23"]


def test_the_signature_follows_the_verdicts_and_not_their_order():
    def signature(rows):
        return split(OURS, THEIRS, audit=write("s.csv", "id,code,verdict\n" + rows)).signature

    backwards = "".join(reversed(sheet().splitlines(keepends=True)))
    assert signature(sheet()) == signature(backwards) != signature(sheet({"R05.9"}))
