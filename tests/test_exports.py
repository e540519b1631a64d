"""Exports as other tools write them. The headers follow those tools, and the data is made up."""

import json
import re
import shlex

import pandas as pd
import pytest
from conftest import refusal, run, run_json, write

from stylecode import InputError, agree, score, worksheet

GOLD = {"1001": ["E11.9", "I10"], "1002": ["J06.9"]}
LINES = [("1001", "E11.9"), ("1001", "I10"), ("1002", "J06.9")]


def long(header, row, *extras):
    """A row for each of gold's codes. `extras` fills {x}, row by row."""
    rows = zip(LINES, extras or [""] * 3, strict=True)
    return "\n".join([header, *(row.format(id=i, code=c, x=x) for (i, c), x in rows)]).strip()


def records(fields):
    return "\n".join(json.dumps(fields(key, codes)) for key, codes in GOLD.items())


ORDINARY = {
    "PCORnet": long("PATID,ENCOUNTERID,DX,DX_TYPE,RAW_DX", "7,{id},{code},10,{code}"),
    "Clarity": long("HSP_ACCOUNT_ID,REF_BILL_CODE,DX_COMORBIDITY_YN", "{id},{code},{x}", *"YNN"),
    "present on admit": long("id,code,present_on_admit", "{id},{code},{x}", *"YNN"),
    "risk adjustment": long("id,icd10,hcc_v24,hcc_v28", "{id},{code},{x},{x}", 19, "", ""),
    "amounts under 1": long("id,code,coinsurance,discount", "{id},{code},{x},{x}", 0.2, 0, 0.1),
    "a name with a coder's word": long(
        "id,code,dx_name", "{id},{code},{x}", "Human bite", "Hypertension", "Cold"
    ),
    "a department": long("id,code,Department", "{id},{code},{x}", "Reference Lab", "Clinic", "ED"),
    "balances": long("id,code,Balance,Payment", "{id},{code},{x},{x}", "0.00", "0.50", "0.25"),
    "is_secondary": long("id,code,is_secondary", "{id},{code},{x}", 0, 1, 0),
    "spans": long("", "{id}\tDIAGNOSTICO\t{code}\tdolor costal\t182 190"),
    "HES": "EPIKEY,HESID,DIAG_01,DIAG_02\n1001,AB1,E119,I10X\n1002,AB2,J069,",
    "spells": "Spell ID,NHS Number,Dx1,Dx2\n1001,9990000001,E119,I10\n1002,9990000002,J069,",
    "a DRG": "ClaimID,DiagnosisGroupCode,Dx1,Dx2\n1001,201,E119,I10\n1002,202,J069,",
    "local codes": "id,codes,postcode,GP Code\n1001,E119;I10,E11 2AB,G81012\n1002,J069,N1 1AA,",
    "plural in brackets": "Acct #,Primary Dx,Secondary Dx(s)\n1001,E11.9,I10\n1002,J06.9,",
    "numbers in words": "Encounter,Dx One,Dx Two\n1001,E11.9,I10\n1002,J06.9,",
    "codes before an unfamiliar id": "DIAG1,DIAG2,PATCODE\nE119,I10,1001\nJ069,,1002",
    "idx": records(lambda key, codes: {"idx": key, "pred": codes, "elapsed": 0.5}),
    "usage": records(lambda key, codes: {"id": key, "codes": codes, "usage": {"output": 311}}),
    "Prodigy": records(lambda key, codes: {"id": key, "options": [{"id": "Z23"}], "accept": codes}),
    "Label Studio": records(
        lambda key, codes: {"id": key, "icd": {"choices": codes} if codes[1:] else codes[0]}
    ),
    "a batch of messages": records(
        lambda key, codes: {
            "custom_id": key,
            "result": {"message": {"content": [{"type": "text", "text": ", ".join(codes)}]}},
        }
    ),
    "a batch of parts": records(
        lambda key, codes: {"key": key, "content": {"parts": [{"text": json.dumps(codes)}]}}
    ),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_export_needs_no_option(name):
    path = write("export", ORDINARY[name])
    for result in score(GOLD, path), score(path, GOLD):
        assert (result.counts.tp, result.counts.fp, result.counts.fn) == (3, 0, 0)


def test_gold_may_have_an_empty_list_of_predictions():
    path = write("g", records(lambda key, codes: {"id": key, "labels": codes, "predictions": []}))
    assert score(path, GOLD).counts.tp == 3


def test_a_zero_under_an_unfamiliar_name_takes_no_code_from_gold():
    path = write("g", long("id,code,share", "{id},{code},{x}", 0.5, 0, 0.25))
    assert score(path, GOLD).counts.tp == 3


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("knee,27447\nhip,27130", {"knee": ["27447"], "hip": ["27130"]}),
        ("alpha,44054006\nbeta,38341003", {"alpha": ["44054006"], "beta": ["38341003"]}),
        ("id,code\nTotal hip,486\nknee,401.9", {"Total hip": ["486"], "knee": ["401.9"]}),
    ],
)
def test_ids_may_be_words(text, codes):
    result = score(write("g", text), codes)
    assert (result.encounters, result.counts.tp) == (2, 2)


def flagged(name, usual, odd):
    return long(f"id,code,{name}", "{id},{code},{x}", usual, odd, usual), name


def beside(name, first="Z23", second="R05.1"):
    return f"id,codes,{name}\n1001,E11.9;I10,{first}\n1002,J06.9,{second}", name


DOUBTFUL = [
    *map(beside, ["model_text", "prediction_text", "physician", "hospital_coding", "Chronic Dx"]),
    *map(beside, ["predicted_category", "predicted_concept_id", "Risk Factors"]),
    beside("CCs,MCCs", "Z79.4,N17.9", "R05.1,J96.01"),
    ("id,icd9,bert\n1001,7242,4019;25000\n1002,486,4280;5990", "bert"),
    ("id,label,ours\n1001,cough,fever\n1002,fever,fever", "ours"),
    flagged("disposition", "Accepted", "Rejected"),
    flagged("physician_confirmed", "Y", "N"),
    flagged("supported_by_note", "yes", "no"),
    flagged("on_bill", 1, 0),
    flagged("context", "affirmed", "negated"),
    flagged("finding", "Agree", "Disagree"),
    flagged("provider", "openai", "anthropic"),
    flagged("prompt_text", "Code it", "Code it well"),
    flagged("dob", "1950-01-01", "1980-02-02"),
    flagged("DESYNPUF_ID", "A1", "B2"),
    long("mrn,code,Date Seen", "{id},{code},{x}", "1/1/26", "3/1/26", "1/1/26").rpartition("\n")[0],
    long("id,code,score", "{id},{code},"),
    long("id,code,score", "{id},{code},#VALUE!"),
    ("id,code1,score1,code2,score2\n1001,E11.9,,I10,\n1002,J06.9,,,", "score1"),
    (records(lambda key, codes: {"id": key, "codes": codes, "scores": [None]}), "scores"),
    long("id,code,probability", "{id},{code},NaN"),
]


@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_column_that_could_change_the_answer_stops_with_a_way_through(case):
    text, names = (case, case.split("\n")[0].split(",")[-1]) if isinstance(case, str) else case
    arguments = "score", write("gold.json", GOLD), write("pred", text)
    message = refusal(*arguments)
    assert all(repr(name) in message for name in names.split(","))
    option = re.search(r"--(ignore|score)-column .*(?=\.$)", message)[0]
    assert run_json(*arguments, *shlex.split(option))["encounters"] == 2


def test_an_empty_confidence_is_harmless_in_gold_and_beside_whole_lists():
    assert score(write("g", long("id,code,confidence", "{id},{code},")), GOLD).counts.tp == 3
    lists = write("p", "id,codes,confidence\n1001,E11.9;I10,\n1002,J06.9,")
    assert score(GOLD, lists).counts.tp == 3


@pytest.mark.parametrize(
    ("gold", "pred"),
    [
        (GOLD, {"1001": {"I10", "Z23"}}),
        (GOLD, pd.DataFrame({"id": ["1001"], "codes": [frozenset({"I10", "Z23"})]})),
        ([["I10"]], [{"I10", "Z23"}]),
    ],
)
def test_sets_are_no_ranking(gold, pred):
    with pytest.raises(InputError, match="sets, which have no order"):
        score(gold, pred, ranked=True)
    assert score(gold, pred).counts.tp == 1


def test_sets_are_no_ranking_after_rows_are_left_out():
    pred = [{"id": key, "site": key, "codes": {"I10", "Z23"}} for key in GOLD]
    with pytest.raises(InputError, match="sets, which have no order"):
        score(GOLD, pred, ranked=True, where="site:1001")


@pytest.mark.parametrize("first", ["id", "n"])
def test_coders_are_named_for_their_columns(first):
    result = agree(write("all.csv", f"{first},coder_a,coder_b\n1,I10,I10\n2,E11.9,J06.9\n"))
    assert [each.role for each in result.inputs] == ["coder_a", "coder_b"]


@pytest.mark.parametrize("nested", [False, True])
def test_keys_that_are_words_of_a_note_are_not_shown(nested):
    found = {"heroin use": "F11.10", "cough": "R05.1"}
    path = write("p.json", [{"id": 1001, "found": found}] if nested else {"1001": found})
    assert "heroin" not in refusal("score", write("g.json", GOLD), path)


PATIENTS = "encounter_id,mrn,code\n1,4471923,I10\n2,4471923,Z23\n3,4471924,I10\n"


def test_a_kept_patient_column_keeps_its_identifiers():
    coding = write("a.csv", PATIENTS)
    kept = worksheet(coding, coding, keep="mrn").to_frame()["mrn"]
    assert sorted(kept) == ["4471923", "4471923", "4471924"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("score a.csv b.csv --by mrn", 0),
        ("score a.csv b.csv --by MRN --format json", 0),
        ("score a.csv b.csv --cluster 2", 0),
        ("score a.csv b.csv --by 2", 2),
        ("score a.csv b.csv --by m*", 2),
        ("compare a.csv a.csv b.csv --by mrn", 0),
        ("agree a.csv b.csv --format json", 0),
        ("report a.csv b.csv -o report.html", 0),
        ("report a.csv b.csv -o report.html --by mrn", 2),
        ("report a.csv b.csv -o report.html --by 2", 2),
    ],
)
def test_no_other_output_shows_a_patient(command, status):
    write("a.csv", PATIENTS)
    write("b.csv", PATIENTS.replace("Z23", "J06.9"))
    report = write("report.html", "")
    assert "447192" not in run(*command.split(), status=status).output + report.read_text()


def test_codiesp_with_its_spans(reference):
    """The counts are those of `cut -f1,2 testD.tsv | sort -u`, and of `cut -f1,3 testX.tsv`."""
    result = score(reference / "codiesp" / "testX.tsv", reference / "codiesp" / "testD.tsv")
    assert (result.encounters, result.counts.tp, result.counts.fp) == (250, 2842, 0)
    assert result.counts.fn == 3721 - 2842
