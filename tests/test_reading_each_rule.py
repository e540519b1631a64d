"""Small inputs that each need one rule of the reader. All are made up."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from conftest import write
from test_reading_beside import beside
from test_reading_rules import SETS, codings_in, counts, lines, long, read, sets_of

from stylecode import InputError
from stylecode.core.codesets import UNPLACED
from stylecode.core.settings import Settings
from stylecode.read.audit import read_sheets
from stylecode.read.lists import read_code_list, read_encounters
from stylecode.read.notes import read_notes, require_notes

ROWS = [("1001", "E11.9"), ("1001", "I10"), ("1002", "J06.9")]
FRAME = pd.DataFrame({"id": [*SETS], "codes": [*SETS.values()]})
NOTES = [{"text": "Well."}, {"text": "Home."}]
BOTH = {"1": ["E11.9", "I10"], "2": ["E11.9", "I10"]}


def objects(key="codes", **more):
    """SETS as records, in which each code is an object with these further fields."""
    return [{"id": k, key: [{"code": c, **more} for c in own]} for k, own in SETS.items()]


def parquet(frame):
    return write("a.parquet", frame.to_parquet())


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return write("a.xlsx", data.getvalue())


def refused(message):
    return pytest.raises(InputError, match=re.escape(message))


SAME = {
    "a title of one code": "I10\n" + long(),
    "a footer of two cells": long() + "Printed by,the office\n",
    "a list that spills, through pandas": "id,codes,Unnamed: 2\n1001,E11.9,I10\n1002,J06.9,\n",
    "remarks under no name": "id,codes,\n1001,E11.9 I10,seen\n1002,J06.9,\n",
    "a slot in words": "id,dx1,diagnosis1,dx2\n1001,E11.9,Diabetes,I10\n1002,J06.9,Cold,\n",
    "ICD1 to ICD10": f"id,{','.join(f'ICD{n}' for n in range(1, 11))}\n"
    "1001,,,,,,,,,E11.9,I10\n1002,J06.9,,,,,,,,,\n",
    "descriptions that start with codes": long(dx_name=["E11.9 DM", "I10 HTN", "J06.9 Cold"]),
    "codes in a prompt": long(prompt=["E11.9 or I10? Choose."] * 3),
    "codes in a note": long(note=["Seen today\nwell, E11.9, I10", "", ""]),
    "a reply with one more code": "id,codes,response\n"
    "1001,E11.9 I10,They are E11.9 and I10\n1002,J06.9,It is J06.9 and not J18.9\n",
    "one status for all": objects(status="active"),
    "codes in evidence": objects("evidence"),
    "a list of annotators": [
        {"id": k, "codes": own, "annotator": ["a", "b"]} for k, own in SETS.items()
    ],
    "codes beside descriptions": {k: [[c, "Some words"] for c in own] for k, own in SETS.items()},
    "pandas' orient=index": FRAME.to_json(orient="index"),
    "pandas' orient=split": FRAME.set_axis([5, 9]).to_json(orient="split"),
    "rows that are padded": [("id", "code"), *((*row, None, None) for row in ROWS)],
    "a column of floats": FRAME.assign(bmi=[31.5, 22.5]),
    "a record array": np.array(ROWS, [("id", "U4"), ("code", "U5")]),
    "ids as bytes": [{"id": k.encode(), "codes": own} for k, own in SETS.items()],
}


@pytest.mark.parametrize("name", SAME)
def test_these_all_say_the_same(name):
    assert read(SAME[name]) == SETS


READINGS = {
    "ids without digits": ("left,E11.9\nright,I10\n", {"left": ["E11.9"], "right": ["I10"]}),
    "paths for ids": ("id,code\n/notes/1.txt,I10\n", {"/notes/1.txt": ["I10"]}),
    "binary ids": (pa.table({"id": [b"\xff\x01"], "code": ["I10"]}), {"ff01": ["I10"]}),
    "ids like codes": ([("A01", ["I10"]), ("A02", ["Z23"])], {"A01": ["I10"], "A02": ["Z23"]}),
    "unfamiliar names": ("Fall,Kode,date\n1,I10,\n2,Z23,\n", {"1": ["I10"], "2": ["Z23"]}),
    "pandas' row numbers": (",id,code\n0,7,E11.9\n1,7,I10\n", {"7": ["E11.9", "I10"]}),
    "pandas' column numbers": (
        "0,1,2\n1001,25000,4019\n1002,486,\n",
        {"1001": ["25000", "4019"], "1002": ["486"]},
    ),
    "ids in pandas' index": (",0\n1001,4019\n1002,486\n", {"1001": ["4019"], "1002": ["486"]}),
    "labels": ("id,label,dx_source\n1,asthma,chart\n", {"1": ["ASTHMA"]}),
    "labels beside unknown columns": ("id,dx,Ort\n1,asthma,Ulm\n", {"1": ["ASTHMA"]}),
    "numbered classes": ("id,label\n1,0\n2,2\n", {"1": ["0"], "2": ["2"]}),
    "CPT beside HCPCS": ("id,cpt,hcpcs\n1,96372,J1100\n", {"1": ["96372", "J1100"]}),
    "problems in words": ("id,code,problem\n1,4019,high pressure\n", {"1": ["4019"]}),
    "a reply in ICD-9": ("id,codes,response\n1,401.9,The code is 401.9\n", {"1": ["401.9"]}),
    "a code on a line of a note": (
        'id,code,note\nP01,I10,"Problems:\nE11.9\nalso, Z23"\n',
        {"P01": ["I10"]},
    ),
    "blanks in a matrix": ("id,E11.9,I10\n1,1,\n2,,1\n", {"1": ["E11.9"], "2": ["I10"]}),
    "lists of objects, without ids": (
        [[{"code": "E11.9"}, {"code": "I10"}], [{"code": "Z23"}]],
        {"0": ["E11.9", "I10"], "1": ["Z23"]},
    ),
    "rows that run past the header": (
        [("id", "codes"), ("1", "E11.9", "I10", "Z23"), ("2", "I10")],
        {"1": ["E11.9", "I10", "Z23"], "2": ["I10"]},
    ),
    "a primary flag": (
        "id,code,p,is_primary\n1,E11.9,.9,Y\n1,I10,.8,N\n2,I10,.7,Y\n2,E11.9,.6,N\n",
        BOTH,
    ),
    "two claims": ("csn,claim_id,code\n1,a,I10\n1,a,E11.9\n1,b,I10\n", {"1": ["E11.9", "I10"]}),
    "two providers": ("id,code,provider_id\n1,E11.9,a\n1,I10,b\n2,I10,a\n2,E11.9,b\n", BOTH),
    "two days": (
        "id,code,posted\n1,E11.9,1/2/26\n1,I10,1/3/26\n2,I10,1/2/26\n2,E11.9,1/3/26",
        BOTH,
    ),
    "many batches": (
        "id,code,batch\n"
        + "".join(f"{k},{'I10' if n else 'E11.9'},lot-{n}\n" for k in BOTH for n in range(101)),
        BOTH,
    ),
    "diagnoses on each line of a claim": (
        "id,dx,cpt,bucket\n1,I10,99213,a\n1,I10,36415,b\n2,I10,99214,a\n",
        {"1": ["36415", "99213", "I10"], "2": ["99214", "I10"]},
    ),
    "lists on each line of a claim": (
        "id,diagnoses,procedures\n1,E11.9;I10,99213\n1,E11.9;I10,36415\n",
        {"1": ["36415", "99213", "E11.9", "I10"]},
    ),
}


@pytest.mark.parametrize("name", READINGS)
def test_a_reading(name):
    source, sets = READINGS[name]
    assert read(source) == sets


@pytest.mark.parametrize(
    ("source", "options", "sets"),
    [
        ("id,E11.9,I10,Z23\n1,1,1,1\n", {"code_column": "E11.9,I10"}, {"1": ["E11.9", "I10"]}),
        ({"1": {"id": "x7", "codes": ["I10"]}}, {"id_column": "id"}, {"x7": ["I10"]}),
        (
            {"1": {"I10": {"status": "active"}, "Z23": {"status": "rejected"}}},
            {"where": "codes.status:active"},
            {"1": ["I10"]},
        ),
    ],
)
def test_a_reading_with_an_option(source, options, sets):
    assert read(source, **options) == sets


def test_ids_in_the_index_of_a_parquet_file():
    lists = pd.DataFrame({"codes": [*SETS.values()]})
    assert read(parquet(lists.set_axis([*SETS]))) == SETS
    assert read(parquet(lists.set_axis(pd.RangeIndex(1001, 1003, name="id")))) == SETS


def test_the_one_sheet_with_codes_is_read():
    book = workbook(About=[["Made in March"]], Codes=[("id", "code"), *ROWS])
    assert read(book) == SETS
    with refused("no sheet 'North' with data. Its sheets: 'About', 'Codes'"):
        read(book, sheet="North")


def nested(depth):
    return {"inner": nested(depth - 1)} if depth else "text"


STOPS = [
    ("\n", "it is empty"),
    ({"columns": [], "index": [], "data": []}, "no rows"),
    ("<html><table><tr><td>id,code", "it is HTML or XML"),
    (lines({"id": 1, "codes": []}) + '{"id": 2,\n"codes": [\n', "line 2: not valid JSON"),
    ([{"id": 1, "codes": ["I10"], "about": nested(40)}], "nested more than 32 deep"),
    ("id,code,note\n1,I10,well, at home\n", "line 2: the row has more cells than the header"),
    (pd.DataFrame({"codes": ["I10"]}), "it has no ids"),
    (pd.DataFrame({"id": [1, np.nan], "code": ["I10", "Z23"]}), "row 2: the row has no id"),
    ([{"id": "a", "code": "I10"}, {"id": None, "code": "Z23"}], "record 2: the row has no id"),
    (pd.DataFrame({"id": [1], "code": pd.Categorical([38.9])}), "stored as a number"),
    ("id,mrn,code\n1,7,E11.9\n2,7,I10\n3,8,J06.9\n", "'id' or 'mrn' could be the id"),
    ("id,dx,diagnosis\n1,asthma,copd\n", "'dx' or 'diagnosis' could hold the codes"),
    (long(Extra=["fine", "seen", "Z79.4"]), "'code' or 'Extra' could hold the codes"),
    (long(Extra=["K20 K30", "K21 K30", "K22 K30"]), "'code' or 'Extra' could hold the codes"),
    (long(sample_id=[1, 2, 1]) + "1001,I10,1\n", "'sample_id' gives one encounter a second"),
    (pd.DataFrame(ROWS, columns=["id", "code"]).assign(ok=[1.0, 0.0, 1.0]), "'ok' differs"),
    ("id,code1,score1,code2\n1,I10,0.9,Z23\n", "a code has no number for its 'score1'"),
]


@pytest.mark.parametrize(("source", "message"), STOPS, ids=[message for _, message in STOPS])
def test_a_stop(source, message):
    with refused(message):
        read(source)


def test_the_id_is_not_the_codes():
    with refused("one column cannot be both id and codes"):
        read(long(), code_column="encounter_id")


def test_a_file_that_is_named_json_is_json():
    with refused("line 1: not valid JSON"):
        read(write("a.json", "{id: 1, codes: [I10]}"))
    with refused("it should hold one JSON value"):
        read(write("folder/1.json", '["I10"]\n["Z23"]\n').parent)


def test_a_line_past_the_limit_is_not_read_as_two(monkeypatch):
    monkeypatch.setattr("stylecode.read.delimited._MAX_LINE", 12)
    with refused("line 2: a cell has more than"):
        read("id,codes\n1001,E11.9,I10,Z23\n")


def test_a_stop_among_coders_offers_to_compare_them():
    text = "id,code,batch\n1,I10,a\n1,I10,b\n1,Z23,b\n2,I10,a\n2,I10,b\n"
    with pytest.raises(InputError) as stop:
        codings_in(text, "a", by_coder=True)
    assert "compare them with --coder-column 'batch'" in stop.value.message


@pytest.mark.parametrize(
    ("source", "codes", "unread"),
    [
        ("ward,id,code\nA,1,I10\n", ("code",), ("ward",)),
        ("Patient,all\nFall,code\n1001,I10\n", ("code",), ()),
        (FRAME, ("codes",), ()),
        ("id,E11.9,I10\n1,1,0\n", ("2 columns named for codes",), ()),
        ("id,target,E11.9,I10\n1,I10,0.1,0.9\n", ("target",), ("2 columns named for codes",)),
        (
            [{"id": 1, "code": "I10", "meta": {"site": "A"}}, {"id": 2, "code": "Z23"}],
            ("code",),
            ("meta.site",),
        ),
    ],
)
def test_the_account_of_the_columns(source, codes, unread):
    (coding,) = codings_in(source, "gold")
    assert (coding.input.code_columns, coding.input.unread_columns) == (codes, unread)


def test_an_empty_column_of_procedures_asks_nothing_of_other_inputs():
    assert not codings_in("id,dx,cpt\n1,I10,\n")[0].side_by_side


@pytest.mark.parametrize(
    ("source", "what", "values"),
    [
        (long(prompt=["List the CPT codes"] * 3), "stated", None),
        ("id,code\n1,99213\n", "units", None),
        ("id,code,units\n1,J1100,4\n", "units", [4]),
        ("id,code,seq_num\n1,25000,1\n1,4019,2\n", "position", [1, 2]),
        ("id,dx1,cpt1\n1,,99213\n", "position", [UNPLACED]),
        ("id,code1,score1,code2,score2\n1,I10,0.2,Z23,0.9\n", "position", None),
        (long(Coinsurance=["20%", "10%", "20%"]), "score", None),
        ([{**r, "spans": [{"score": 0.9}, {"score": 0.2}]} for r in objects()], "score", None),
        ([("1", {"I10": 0.9, "Z23": 0.25})], "score", [0.9, 0.25]),
        (pd.DataFrame(objects(score=0.5)), "score", [0.5, 0.5, 0.5]),
        ({"1": {"I10": 0.1 + 0.2}}, "score", [0.1 + 0.2]),
        ([{"id": 1, "codes": ["I10"], "scores": [0.5]}, {"id": 2}], "score", [0.5]),
    ],
)
def test_what_stands_beside_the_codes(source, what, values):
    found = beside(source, what)
    assert (found and list(found.values())) == values


def test_a_human_may_have_two_confidences():
    assert read(long(confidence=[0.9, 0.2, 0.5], score=[3, 4, 5]), "gold") == SETS


@pytest.mark.parametrize(
    "source",
    [
        "id,r1_dx,r2_dx\n1,I10,Z23\n2,I10,\n",
        [
            {"id": 1, "coder_1": [{"code": "I10"}], "coder_2": [{"code": "Z23"}]},
            {"id": 2, "coder_1": [{"code": "I10"}], "coder_2": None, "notes": NOTES},
        ],
        pa.table(
            {
                "id": [1, 2],
                "coder_1": ["I10", "I10"],
                "coder_2": ["Z23", None],
                "notes": [NOTES, []],
            }
        ),
    ],
)
def test_the_second_coder_did_not_see_the_second_encounter(source):
    first, second = codings_in(source, "a", by_coder=True)
    assert (sets_of(first), sets_of(second)) == ({"1": ["I10"], "2": ["I10"]}, {"1": ["Z23"]})
    assert counts(first)["not_seen"] == 1


@pytest.mark.parametrize(
    ("reader", "source", "listed"),
    [
        (read_encounters, pa.chunked_array([["1", "2"]]), ["1", "2"]),
        (read_encounters, pd.Series(["a1", "a2"], ["x", "y"]), ["a1", "a2"]),
        (read_encounters, "1001\nN/A\n1002\n", ["1001", "1002"]),
        (read_code_list, "I10,Z23,99213,E11.9\n", ["99213", "E11.9", "I10", "Z23"]),
        (read_code_list, "I10,Pressure\n,Other\nZ23,Vaccine\n", ["I10", "Z23"]),
    ],
)
def test_a_list(reader, source, listed):
    found = reader(write("list", source) if isinstance(source, str) else source)
    assert list(map(str, found)) == listed


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_encounters, "encounter_id\n", "it lists no encounter"),
        (read_code_list, "code\n", "it lists no code"),
        (read_code_list, "I10\nE11*\n", "'E11*' is a pattern"),
        (read_notes, "id,first,second\n1,Well,Ill\n", "no column is clearly the note"),
    ],
)
def test_a_list_that_is_refused(reader, text, message):
    with refused(message):
        reader(write("list", text))


def test_notes():
    table = write("notes.csv", "id,ward,text\n1,A,Well.\n1,A,Home.\n2,B,\n")
    assert read_notes(table) == {"1": "Well.\n\nHome."}
    assert read_notes(table, "ward") == {"1": "A", "2": "B"}
    assert (
        read_notes(write("notes/1.txt", "N/A\n").parent) == read_notes({1: "N/A"}) == {"1": "N/A"}
    )
    with refused("no note for 1 of the 2 coded encounters"):
        require_notes({"1": "1", "2": "2"}, read_notes(table), table)


def test_audit_sheets():
    rows = [{"id": 1, "code": "I10", "suggested_code": "I11.9", "verdict": "no"}]
    sheets = read_sheets([rows], Settings())
    assert [(ballot.auditor, ballot.codes[0]) for ballot in sheets.ballots] == [("audit", "I10")]
    with refused("it has no verdicts on codes"):
        read_sheets([rows], Settings(ignore_column="verdict"))
    with refused("it is given twice"):
        read_sheets([write("a.json", rows), "./a.json"], Settings())
