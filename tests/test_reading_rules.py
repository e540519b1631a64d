"""The four rules: every row, every column, a stop where it matters, and no other stop.

All files here are made up.
"""

import csv
import io
import json
import random
import re
import shlex

import pytest
from conftest import refusal, run_json, write
from hypothesis import given
from hypothesis import strategies as st

from stylecode import InputError
from stylecode.core.settings import Settings
from stylecode.read.coding import read_all
from stylecode.read.request import Request

pytestmark = pytest.mark.usefixtures("both_parsers")
SETS = {"1001": ["E11.9", "I10"], "1002": ["J06.9"]}


def codings_in(source, role="pred", by_coder=False, attributes=(), **options):
    source = write("file", source) if isinstance(source, str) else source
    request = Request(source, role, 1, "", Settings(**options), attributes, by_coder)
    return read_all([request])[0]


def sets_of(coding):
    found = {key: set() for key in coding.ids.values.to_pylist()}
    for entry in range(len(coding.ids.index)):
        found[coding.ids[entry]].add(coding.codes[entry])
    return {key: sorted(own) for key, own in found.items()}


def read(source, role="pred", **options):
    (coding,) = codings_in(source, role, **options)
    return sets_of(coding)


def counts(coding):
    return {note.kind: note.count for note in coding.notes}


def long(**columns):
    """The three rows of SETS, with further columns."""
    rows = [["1001", "E11.9"], ["1001", "I10"], ["1002", "J06.9"]]
    rows = [[*row, *more] for row, *more in zip(rows, *columns.values(), strict=True)]
    csv.writer(text := io.StringIO()).writerows([["encounter_id", "code", *columns], *rows])
    return text.getvalue()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def condition(key, visit, code):
    return {
        "resourceType": "Condition",
        "id": key,
        "clinicalStatus": {"coding": [{"system": "http://hl7.org/status", "code": "active"}]},
        "category": [{"coding": [{"code": "encounter-diagnosis"}]}],
        "code": {"coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": code}]},
        "subject": {"reference": "Patient/7"},
        "encounter": {"reference": visit},
    }


CONDITIONS = [condition(f"c{k}{c}", k, c) for k, own in SETS.items() for c in own]
EXPORTS = {
    "MIMIC-III": "ROW_ID,SUBJECT_ID,HADM_ID,SEQ_NUM,ICD10_CODE\n"
    "1,7,1001,1,E11.9\n2,7,1001,2,I10\n3,7,1002,1,J06.9\n",
    "OMOP": "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,"
    "condition_type_concept_id,condition_status_concept_id,provider_id,visit_occurrence_id,"
    "visit_detail_id,condition_source_value,condition_source_concept_id,"
    "condition_status_source_value\n1,7,201826,2026-01-02,32817,32902,5,1001,1,E11.9,35206,P\n"
    "2,7,320128,2026-01-03,32810,32908,6,1001,2,I10,35207,S\n"
    "3,8,257011,2026-01-03,32817,32902,5,1002,3,J06.9,35208,P\n",
    "CMS": "DESYNPUF_ID,CLM_ID,SEGMENT,CLM_FROM_DT,PRVDR_NUM,CLM_PMT_AMT,AT_PHYSN_NPI,"
    "ADMTNG_ICD10_DGNS_CD,CLM_DRG_CD,ICD10_DGNS_CD_1,ICD10_DGNS_CD_2,ICD10_PRCDR_CD_1,HCPCS_CD_1\n"
    "00013D2E,1001,1,20260312,2600GD,4000.00,3139083564,R07.9,217,E11.9,I10,,\n"
    "00016F74,1002,1,20260412,3900MB,260.00,6476809087,R05.9,201,J06.9,,,\n",
    "Epic": "PAT_ID,PAT_ENC_CSN_ID,LINE,CONTACT_DATE,DX_ID,DX_NAME,CURRENT_ICD10_LIST,"
    "PRIMARY_DX_YN,DX_CHRONIC_YN,DX_ED_YN\nZ71,1001,1,1/2/2026,311,Diabetes,E11.9,Y,Y,N\n"
    "Z71,1001,2,1/2/2026,412,Hypertension,I10,N,N,Y\nZ72,1002,1,1/3/2026,515,Cold,J06.9,Y,N,N\n",
    "claim lines": "Claim Number,Line,DOS,Dx1,Dx2,Rev Code,Charge,Bucket,Rendering NPI,Room\n"
    "1001,1,1/2/26,E11.9,I10,0510,125.50,a,123,B12\n1001,2,1/2/26,E11.9,I10,0300,401.90,b,124,C14\n"
    "1002,1,1/3/26,J06.9,,0510,99.00,a,123,B12\n1002,2,1/3/26,J06.9,,0300,12.00,b,123,B12\n",
    "FHIR": lines(*CONDITIONS),
    "FHIR bundle": {"resourceType": "Bundle", "entry": [{"resource": c} for c in CONDITIONS]},
    "Label Studio": [
        {
            "id": int(key),
            "data": {"text": "A note"},
            "annotations": [
                {
                    "id": 5,
                    "completed_by": 1,
                    "was_cancelled": False,
                    "result": [
                        {"id": c, "type": "labels", "value": {"start": i, "labels": [c]}}
                        for i, c in enumerate(own)
                    ],
                }
            ],
        }
        for key, own in SETS.items()
    ],
    "Prodigy": [
        {"id": k, "answer": "accept", "spans": [{"start": 1, "end": 2, "label": c} for c in own]}
        for k, own in SETS.items()
    ],
    "run log": [
        {
            "note_id": key,
            "model": "m-1",
            "prompt": f"Code note {key}. For example: K59.00",
            "raw_response": f"<think>Not R05.9.</think> {', '.join(own)}",
            "predicted_codes": own,
            "latency_ms": 812,
            "usage": {"prompt_tokens": 401, "completion_tokens": 250},
            "finish_reason": "stop",
            "cached": key == "1001",
            "error": None,
        }
        for key, own in SETS.items()
    ],
    "evidence beside a list": [
        {"id": k, "codes": own, "evidence": [{"text": "a", "page": 1}, {"text": "b", "page": 2}]}
        for k, own in SETS.items()
    ],
    "a list for each note": "hadm_id,note_id,codes\n1001,1,E11.9;I10\n1001,2,I10\n1002,3,J06.9\n",
    "a document is the note": "document,chart,code\n"
    + "".join(f"He is seen today for {c} again,{k},{c}\n" for k in SETS for c in SETS[k]),
    "one id twice": "hadm_id,encounter_id,codes\n1001,1001,E11.9 I10\n1002,1002,J06.9\n",
    "one code twice": "id,code,icd10\n1001,E11.9,E11.9\n1001,I10,I10\n1002,J06.9,J06.9\n",
    "an unfamiliar id": "codes,Fall\nE11.9 I10,1001\nJ06.9,1002\n",
    "an unfamiliar key": "Haus,task_id,codes\nN,1001,E11.9 I10\nS,1002,J06.9\n",
    "row numbers": ",Fall,code\n0,1001,E11.9\n1,1001,I10\n0,1002,J06.9\n",
    "R's ids": "id,codes\n1001,E11.9 I10\n1002,J06.9\nNA,\n",
    "a subtotal": "id,code\n1001,E11.9\n1001,I10\n1001 Count,2\n1002,J06.9\nGrand Total,300\n",
    "a trailer": "id,code\n#version2,\n1001,E11.9\n1001,I10\n1002,J06.9\nEOF,\n",
    "a year in a title": "Year,2026\nid,codes\n1001,E11.9 I10\n1002,J06.9\n",
    "pandas' own header": "0,1\n1001,E11.9\n1001,I10\n1002,J06.9\n",
    "lines in a cell": 'id,codes,note\n1001,"E11.9,\nI10","Weight\n1,200 g"\n1002,J06.9,\n',
    "line diagnoses": "CLM_ID,ICD_DGNS_CD1,LINE_ICD_DGNS_CD\n1001,E11.9,I10\n1002,J06.9,J06.9\n",
    "a batch's own id": "id,custom_id,codes\nr1,1001,E11.9 I10\nr2,1002,J06.9\n",
    "words under a name for codes": "id,Diagnosis,Wert\n1001,Sugar,E11.9 I10\n1002,Cold,J06.9\n",
    "a dotless copy": long(formatted=["E119", "I10", "J069"]),
    "providers": long(seen_by=["P001", "P002", "P003"]),
    "primary or not": long(dx_type=["Primary", "Secondary", "Primary"]),
    "a primary flag": long(primary=["Y", "N", "Y"], is_principal=[1, 0, 1]),
    "present on admission": long(POA=["Y", "N", "Y"]),
    "a status of the encounter": long(status=["final", "Final ", "draft"]),
    "a coder for each chart": long(coder=["Ann", "", "Bo"]),
    "a risk weight": long(risk_score=[0.1, 0.3, 0.2], sofa_score=[4, 4, 7]),
    "unknown dates": long(wann=["2026-01-02", "2026-01-03", "2026-01-02"]),
    "numbers like codes": long(Betrag=["401.9", "250.00", "99.1"], Other=[125, 350, 470]),
    "a name for each code": long(name=["Diabetes", "Hypertension", "Cold"]),
}


@pytest.mark.parametrize("role", ["gold", "pred"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_ordinary_export_needs_no_option(name, role):
    (coding,) = codings_in(write("file", EXPORTS[name]), role)
    assert sets_of(coding) == SETS
    assert coding.score is None


def twice(name, a, b):
    """Two codings of the same encounters, which agree on some codes."""
    rows = [("1001", "I10", a), ("1001", "I10", b), ("1002", "J06.9", a), ("1002", "J02.9", b)]
    return f"encounter_id,code,{name}\n" + "".join(",".join(row) + "\n" for row in rows)


STOPS = {
    "a status": (long(state=["accepted", "rejected", "accepted"]), "line 3: 'state' differs"),
    "a named status": (long(review_status=["a", "b", "a"]), "line 3: 'review_status' differs"),
    "a yes or no": (long(bestaetigt=["Y", "N", "Y"]), "line 3: 'bestaetigt' differs"),
    "a tick": (long(struck=["", "x", ""]), "line 3: 'struck' differs"),
    "a date of deletion": (long(deleted_at=["", "2026-01-02", ""]), "'deleted_at' differs"),
    "a choice with gaps": (long(label=["1", "", "1"]), "'label' differs"),
    "a nested status": (
        [
            {
                "id": 1001,
                "codes": [{"code": "I10", "negated": False}, {"code": "R05.9", "negated": 1}],
            }
        ],
        "'codes.negated' differs",
    ),
    "a seed": (long(seed=[1, 2, 1]), "line 3: 'seed' gives"),
    "a prompt": (long(prompt=["Code it", "Code it well", "Code it"]), "'prompt' gives"),
    "a version": (long(version=["a", "b", "a"]), "'version' gives"),
    "whose they are": (long(source=["gold", "model", "gold"]), "'source' gives"),
    "shared codes": (twice("Herkunft", "x1", "x2") + "1003,I10,x1\n", "'Herkunft' gives"),
    "samples": (twice("sample_id", "a", "b"), "'sample_id' gives"),
    "a model's numbers": ("id,code,llm_says\n1001,4019,4280\n", "'llm_says'"),
    "a batch": (twice("batch_id", "17", "18"), "'batch_id' gives"),
    "full cover": (twice("Weg", "kurz", "lang").replace("I10,l", "Z23,l"), "'Weg' gives"),
    "two patients": (long(mrn=[7001234, 7005678, 7001234]), "line 3: 'mrn' shows"),
    "two names": (long(patient_name=["Private A", "Private B", "Private A"]), "several patients"),
    "two visits": ("mrn,Besuch,code\n7001234,9001,I10\n7001234,9002,Z23\n", "several visits"),
    "two dates": ("mrn,DOS,code\n7001234,May,I10\n7001234,June,Z23\n", "several visits"),
    "more codes": (long(Weitere=["", "Z79.84", "none known"]), "'code' or 'Weitere'"),
    "undotted codes": (long(Weitere=["Z7984", "K5900", "R059"]), "'code' or 'Weitere'"),
    "visit levels": (long(Stufe=[99213, 99213, 99214]), "'code' or 'Stufe'"),
    "numbers that recur": ("id,code,Weitere\n1001,4019,4280\n1002,4280,4019\n", "'Weitere'"),
    "dotted ICD-9": ("id,code,Weitere\n1001,401.9,428.0\n", "'Weitere'"),
    "a hint in the name": ("id,code,Complications\n1001,4019,4280\n", "'Complications'"),
    "a model's codes": (long(model=["E11.9", "I11.9", "J06.9"]), "'code' or 'model'"),
    "a reply in words": (long(response=["Diabetes", "High BP", "A cold"]), "'response'"),
    "a reply with more": ("id,codes,response\n1001,I10,I10 and Z23\n", "'response'"),
    "a system without answers": ("id,gold_codes,pred_codes\n1001,I10,\n", "'pred_codes'"),
    "one slot twice": ("id,code,icd10\n1001,I10,Z23\n", "'code' or 'icd10'"),
    "numbered lists": ("id,codes_1,codes_2\n1001,I10;Z23,I10;R05.9\n", "'codes_1' or 'codes_2'"),
    "a retry": ("id,codes\n1001,I10;Z23\n1001,I10\n", "line 3: its encounter has a second list"),
    "a retry of objects": (
        lines(*({"id": 1001, "codes": [{"code": "I10"}, {"code": c}]} for c in ("Z23", "R05.9"))),
        "line 2: its encounter has a second list",
    ),
    "no id": ("id,code\n1001,I10\nNULL,Z23\n", "line 3: the row has no id"),
    "a row above the header": ("Filter,I10\nid,code\n1001,I10\n", "line 1: the row holds a code"),
    "words alone": ("Fall,Art\na,cat\nb,dog\n", "whether line 1 names"),
    "no score": ("id,code,score\n1001,I10,0.9\n1001,Z23,NaN\n", "line 3: a code has no number"),
    "a stray modifier": ("id,cpt1,cpt2,modifier\n1001,99213,20610,25\n", "'modifier' could belong"),
}


@pytest.mark.parametrize("name", STOPS)
def test_a_stop_names_the_cause_and_each_option_it_prints_gets_through(name):
    content, words = STOPS[name]
    arguments = "score", write("gold.json", SETS | {"a": []}), write("file", content)
    message = refusal(*arguments)
    assert words in message
    assert not re.search("700|Private", message)
    printed = re.findall(r"--[a-z-]+ (?:'[^']*'|\S*[^\s,.])", message)
    assert printed
    for option in (each for each in printed if not re.search("NAME|VALUE", each)):
        key, value = shlex.split(option)
        options = {key[2:].replace("-", "_"): value.removeprefix("pred=")}
        assert read(arguments[2], **options)


@pytest.mark.parametrize("name", ["a status", "a seed", "two patients", "shared codes"])
def test_naming_the_columns_keeps_the_other_checks(name):
    with pytest.raises(InputError, match=re.escape(STOPS[name][1])):
        read(STOPS[name][0], code_column="code", id_column="encounter_id")


def outcome(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    try:
        return read(text.getvalue())
    except InputError:
        return "stop"


TABLES = [
    list(csv.reader(io.StringIO(content)))
    for content in (*EXPORTS.values(), *(content for content, _ in STOPS.values()))
    if isinstance(content, str) and not content.startswith(("{", ",", "0,", "Year", "Filter"))
]
HARMLESS = {
    "Description": lambda i: f"Vitamin B12 deficiency, stage {i}",
    "coded_on": lambda i: f"2026-01-{i % 28 + 1:02}",
    "Charge Amount": lambda i: f"{401 + i}.90",
    "start": lambda i: 100 + i,
    "line_no": lambda i: i % 2,
    "rev_code": lambda i: f"0{510 + i % 2}",
    "poa": lambda i: "YN"[i % 2],
}


@pytest.mark.parametrize("table", TABLES, ids=lambda table: ",".join(table[0])[:40])
def test_row_order_column_order_and_harmless_columns_change_nothing(table):
    (header, *rows), rng, expected = table, random.Random(0), outcome(table)
    for name, value in HARMLESS.items():
        wider = [[*header, name], *([*row, value(i)] for i, row in enumerate(rows))]
        order = rng.sample(range(len(wider[0])), len(wider[0]))
        moved = [[row[p] for p in order] for row in [wider[0], *rng.sample(wider[1:], len(rows))]]
        assert outcome(moved) == expected, moved


@given(st.integers(0, 400), st.sampled_from(["state", "Weitere", "mrn"]))
def test_one_row_anywhere_is_enough(at, name):
    odd = {"state": "rejected", "Weitere": "Z79.84", "mrn": "8"}[name]
    usual = {"state": "accepted", "Weitere": "", "mrn": "7"}[name]
    rows = [["1", "I10", odd if row == at else usual] for row in range(401)]
    assert outcome([["id", "code", name], *rows]) == "stop"


def test_rows_left_out_are_counted_and_columns_listed():
    text = (
        "Export\nid,code,site,state,admitting_dx,\n1001,E11.9,N,ok,R07.9,\n1001,I10,N,OK,R07.9,\n"
        "1001,Z23,N,no,R07.9,\n1002,J06.9,S,fine,,\n,,,ok,,\nTotal,4,,ok,,\n"
    )
    (coding,) = codings_in(text, where=["state:ok", "State:f*"])
    assert sets_of(coding) == SETS
    assert counts(coding) == {"rows_filtered": 1, "rows_skipped": 3, "unread_columns": 1}
    assert coding.input.unread_columns == ("site", "admitting_dx")


def test_conditions_on_two_columns_must_both_hold():
    text = long(site=["N", "N", "S"], day=["1", "2", "1"])
    assert read(text, where=["site:N", "day:1"]) == {"1001": ["E11.9"]}
    with pytest.raises(InputError, match="no row is left"):
        read(text, where="site:W")
    with pytest.raises(InputError, match="takes a column and a value"):
        read(text, where="site")


def test_a_condition_on_nested_objects_keeps_their_encounter():
    records = [
        {"id": 1, "codes": [{"code": "I10", "status": "kept"}, {"code": "Z23", "status": "no"}]},
        {"id": 2, "codes": [{"code": "I10", "status": "no"}]},
    ]
    assert read(records, where="codes.status:kept") == {"1": ["I10"], "2": []}


@pytest.mark.parametrize("option", [("--where", "state:accepted"), ("--ignore-column", "state")])
def test_a_bare_option_is_for_the_inputs_that_have_the_column(option):
    gold, pred = write("gold.json", SETS), write("file", STOPS["a status"][0])
    assert run_json("score", gold, pred, *option)["counts"]["tp"] == 2 + (option[1] == "state")
    assert "no input has a column 'state'" in refusal("score", gold, gold, *option)
    assert "no column 'state'" in refusal("score", gold, pred, option[0], f"gold={option[1]}")


def test_a_pattern_spares_the_id_and_needs_no_header():
    ragged = "1001|99213|E11.9\n1002|99214|I10|Z23\n"
    with pytest.raises(InputError, match="a pattern"):
        read(ragged)
    assert read(ragged, code_column="*") == {
        "1001": ["99213", "E11.9"],
        "1002": ["99214", "I10", "Z23"],
    }
    assert read("dx_no,dx1\n1,I10\n", id_column="dx_no", code_column="dx*") == {"1": ["I10"]}


def test_a_ragged_row_may_be_the_longest_anywhere():
    assert read("1|I10\n" * 60 + "2|I10|Z23|oops\n")["2"] == ["I10", "OOPS", "Z23"]
    assert read("1|I10|Z23|oops\n2|I10|R05.9\n")["1"] == ["I10", "OOPS", "Z23"]


def test_the_header_can_be_stated():
    assert read("Fall,Art\na,cat\n", header="none") == {"Fall": ["ART"], "a": ["CAT"]}
    assert read("\nx,y\nFall,Art\n1,4019\n", header=3, code_column="Art") == {"1": ["4019"]}
    with pytest.raises(InputError, match="the number of a line"):
        read("id,code\n1,I10\n", header=9)


def test_a_row_of_data_is_never_shown_as_a_header():
    with pytest.raises(InputError) as raised:
        read("Private Name,pending diagnosis,7001234\nOther Name,cold,7005678\n", code_column="x")
    assert not re.search("Private|700", str(raised.value))


def test_a_named_column_is_read_however_many_cells_are_wrong():
    text = "id,Primary Dx,Secondary Dx\n1,I10,Z23\n2,I10,pending\n3,I10,query\n4,I10,tbd\n"
    assert read(text)["1"] == ["I10", "Z23"]
    text = "id,dx,Diagnosis\n" + "1,I10,B12 deficiency\n2,I10,Cold\n3,I10,Flu\n"
    assert codings_in(text)[0].input.code_columns == ("dx",)


def test_a_failed_call_is_missing_and_its_retry_counts():
    text = "id,attempt,status,codes\n1001,1,timeout,\n1001,2,ok,I10\n1002,1,error,\n1003,1,done,\n"
    assert read(text) == {"1001": ["I10"], "1003": []}
    (coding,) = codings_in("id,codes,error\n1,,Rate limit\n2,I10,Slow\n3,,False\n")
    assert (sets_of(coding), counts(coding)) == ({"2": ["I10"], "3": []}, {"failed_rows": 1})


def test_replies_without_a_code_are_counted():
    text = "id,response\n1,I would say that this is I10 and no more.\n"
    text += "2,I cannot help with this request at all.\n"
    (coding,) = codings_in(text, extract=True)
    assert sets_of(coding) == {"1": ["I10"], "2": []}
    assert counts(coding)["replies_without_codes"] == 1


def test_a_number_that_r_wrote_with_an_exponent_is_an_id():
    assert read("id,code\n1e+05,I10\n") == {"100000": ["I10"]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('id,code,c\n1,I10,"a\n2,Z23,b"\n', "line 2: a quote opens here, and takes later rows"),
        ('code,id,c\nI10,a,"a\nZ23,b,b"\n', "line 2: a quote opens here, and takes later rows"),
        ("id,code\n1001,I10\n1002;Z23\n", "line 3: its id and codes are apart"),
        ("id,labels\n1,[1 0 0]\n2,[0 1 0]\n", "0 and 1 are not codes"),
        ("E11.9,I10\nJ06.9,Z23\n", "no column is clearly the id"),
    ],
)
def test_a_stop_that_only_the_file_can_mend(text, words):
    with pytest.raises(InputError, match=words):
        read(text)
