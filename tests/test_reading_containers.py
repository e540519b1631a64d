"""Structured inputs, matrices, and the limits."""

import gzip
import json
import sys
import uuid
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from conftest import write
from test_reading_rules import SETS, codings_in, counts, lines, read

from stylecode import InputError
from stylecode.core.settings import Settings
from stylecode.read import lists
from stylecode.read.audit import read_sheets


@pytest.mark.parametrize(
    "mapping",
    [
        {"na": [], "case one": []},
        {"Total": [], "id": ["I10"], "null": ["Z23"]},
        {"a": ["I10"], "results": []},
    ],
)
def test_a_mapping_keeps_every_key(mapping):
    assert read(mapping) == read(write("a.json", mapping)) == mapping


@pytest.mark.parametrize(
    "listed",
    [
        [["E11.9", "I10"], ["J06.9"]],
        [["I10", "Z23"], []],
        [["25000", "4019"], ["486"]],
        [["I10", "Z23"]],
    ],
)
def test_a_list_of_code_lists_keeps_its_first_codes(listed):
    assert read(listed) == {str(i): own for i, own in enumerate(listed)}


def test_rows_that_start_with_an_id():
    assert read([(key, code) for key in SETS for code in SETS[key]]) == SETS
    assert read([("id", "code"), ("a", "I10")]) == {"a": ["I10"]}
    with pytest.raises(InputError, match="an id or with a code"):
        read([["1001", "4019"], ["1002", "486"]])


def test_a_folder_of_json_files():
    for key, own in SETS.items():
        write(f"a/{key}.json", own)
        write(f"b/{key}.json", {"id": f"reply-{key}", "codes": [{"code": c} for c in own]})
        write(f"c/run {key}.json", {"hadm_id": key, "codes": own})
    assert read(Path("a")) == read(Path("b")) == read(Path("c")) == SETS


def test_a_records_code_counts_once_beside_its_nested_objects():
    (coding,) = codings_in([{"id": 1, "code": "I10", "spans": [{"start": 1}, {"start": 5}]}])
    assert (len(coding.codes.index), counts(coding)) == (1, {})


def test_nested_parquet_and_uuid_ids():
    key = uuid.UUID(int=7)
    for kind in (pa.uuid(), pa.binary(16)):
        ids = pa.array([key.bytes], kind)
        table = pa.table({"id": ids, "codes": [[{"code": "I10"}, {"code": "Z23"}]]})
        pyarrow.parquet.write_table(table, "a.parquet")
        assert read(Path("a.parquet")) == {str(key): ["I10", "Z23"]}


def test_closed_standard_input_and_a_loop_of_links(monkeypatch):
    Path("loop").symlink_to("loop")
    with pytest.raises(InputError, match="symbolic links"):
        read(Path("loop"))
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="standard input: cannot be read: it is closed"):
        lists.read_encounters("-")


def saved(frame, kind):
    if kind == "frame":
        return frame
    getattr(frame, f"to_{kind}")("matrix", **({"index": False} if kind == "csv" else {}))
    return Path("matrix")


@pytest.mark.parametrize("width", [2, 300])
@pytest.mark.parametrize("kind", ["csv", "parquet", "feather", "frame"])
def test_a_trainers_file_is_gold_and_a_matrix(kind, width):
    codes = [f"{401 + i}.9" for i in range(width)]
    scores = (np.arange(3 * width).reshape(3, width) % 7 / 4).astype(np.float32)
    frame = pd.DataFrame(scores, columns=codes).assign(
        target=[codes[:2], [], codes[:1]], _id=[7, 5, 6]
    )
    source = saved(frame, kind)
    assert read(source, "gold") == {"7": codes[:2], "5": [], "6": codes[:1]}
    (coding,) = codings_in(source)
    assert (coding.ids.values.to_pylist(), coding.codes.values.to_pylist()) == (
        ["7", "5", "6"],
        codes,
    )
    assert np.array_equal(np.hstack(coding.matrix), scores)
    assert coding.matrix[0].dtype == (np.float64 if kind == "csv" else np.float32)
    (coding,) = codings_in(source, where="_id:5")
    assert np.array_equal(np.hstack(coding.matrix), scores[1:2])


@pytest.mark.parametrize("dtype", [int, bool, float])
@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_a_matrix_of_zeros_and_ones_is_a_coding(kind, dtype):
    frame = pd.DataFrame([[1, 1, 0], [0, 0, 1]], columns=["E11.9", "i10", "J06.9"]).astype(dtype)
    source = saved(frame.assign(hadm_id=list(SETS), age=[100, 101]), kind)
    assert read(source, "gold") == read(source) == SETS


def test_prefixes_tell_two_matrices_apart():
    text = "id,true_I10,true_Z23,prob_I10,prob_Z23\n1,0,1,0.5,0.25\n"
    assert read(text, "gold") == {"1": ["Z23"]}
    assert np.hstack(codings_in(text)[0].matrix).tolist() == [[0.5, 0.25]]
    assert read("id,D01,D02\n1,I10,Z23\n", code_column="D*") == {"1": ["I10", "Z23"]}


@pytest.mark.parametrize(
    ("text", "role", "words"),
    [
        ("id,I10,Z23\n1,0.5,0.1\n2,0.5,\n", "pred", "line 3: 'Z23' has no number"),
        ("id,I10,Z23\n1,0.5,0.1\n1,0.5,0.2\n", "pred", "line 3: its encounter has a second row"),
        ("id,I10,i10\n1,0.5,0.1\n", "pred", "named for one code"),
        ("id,I10,Z23\n1,0.5,0.1\n", "gold", "as a system gives"),
        ("id,codes,I10,Z23\n1,I10,0.5,0.1\n", "pred", "'I10' or 'codes'"),
        ("id,I10,Z23\n1,1,0\n2,?!,1\n", "pred", "line 3: 'I10' has no number"),
    ],
)
def test_faults_in_a_matrix(text, role, words):
    with pytest.raises(InputError, match=words):
        read(text, role)


def test_thousands_of_code_columns():
    header = ",".join(f"dx_{i}" for i in range(1, 5001))
    assert read(f"id,{header}\n1,{'0389,' * 4999}Z23\n") == {"1": ["0389", "Z23"]}


def test_json_lines_whose_keys_keep_changing():
    records = [{"id": i, "codes": ["I10"], f"key{i}": "a"} for i in range(10_000)]
    (coding,) = codings_in(lines(*records))
    assert (coding.input.encounters, coding.input.unread_columns) == (10_000, ("(rare keys)",))


def test_a_workbook_with_one_far_cell():
    book = openpyxl.Workbook()
    book.active.append(["id", "code"])
    book.active["ZZ100000"] = "x"
    book.save("far.xlsx")
    with pytest.raises(InputError, match="the limit"):
        read(Path("far.xlsx"))


def test_a_formula_without_a_value():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "code", "amount", "dx"])
        sheet.write_row(1, 0, ["1", "I10", "=1+1", "=B2"])
    with pytest.raises(InputError, match="row 2: column 4 has a formula"):
        read(Path("a.xlsx"))
    assert read(Path("a.xlsx"), ignore_column="dx") == {"1": ["I10"]}


def test_gzip_that_unpacks_without_end():
    part = gzip.compress(b"a," * (1 << 23))
    with pytest.raises(InputError, match="100 times its size"):
        read(write("a.gz", gzip.compress(b"id,code\n1,") + part * 250))


def test_gzip_of_one_endless_cell():
    with pytest.raises(InputError, match=r"a\.gz: a cell has more"):
        read(write("a.gz", gzip.compress(b"id,code\n1," + b"a" * (1 << 22))))


@pytest.mark.parametrize(
    "source",
    [
        json.dumps({"name": None, "index": list(SETS), "data": list(SETS.values())}),
        json.dumps(
            {"columns": ["codes"], "index": list(SETS), "data": [[v] for v in SETS.values()]}
        ),
        lines(*({key: own} for key, own in SETS.items())),
    ],
)
def test_other_shapes_of_json(source):
    assert read(source) == SETS


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({"id": [1, 2], "codes": ["I10"]}, "differ in length"),
        ([{"id": 1, "codes": "I10"}, "I10"], "record 2: not an object"),
        ({"1": pd.DataFrame({"code": ["I10"]})}, "maps ids to tables"),
        ("id,code\n,\nTotal,0\n", "no row has an id"),
        ("id,codes,error\n1,,Timeout\n", "every row has an error"),
        ("hadm_id,visit_id,code\n1,2,I10\n", "could be the id"),
    ],
)
def test_other_faults(source, words):
    with pytest.raises(InputError, match=words):
        read(source)


def test_a_repeated_key_has_its_line_and_is_not_shown():
    with pytest.raises(InputError, match="line 3: a key is given twice") as raised:
        read('{\n"7001234": ["I10"],\n"7001234": []}')
    assert "700" not in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        "Test set\n1001\n1002\n",
        "1001,1002\n",
        "1001 1002\n",
        "1001,I10\n1002,Z23\n",
        "site,hadm_id\nN,1001\nS,1002\nTotal,\n",
        json.dumps([1001, 1002]),
        json.dumps({"encounter_id": ["1001", "1002"]}),
        json.dumps(SETS),
    ],
)
def test_a_list_of_encounters(content):
    assert sorted(lists.read_encounters(write("list", content)).to_pylist()) == list(SETS)


@pytest.mark.parametrize(
    "content",
    [
        "Top codes\nE11.9\nI10 Hypertension\n",
        "I10,E11.9\n",
        "n,code,description\n100,I10,Hypertension\n200,E11.9,Diabetes\n",
        "E11.9\t1200\nI10\t900\n",
        json.dumps({"0": "I10", "1": "E11.9"}),
        json.dumps({"codes": ["I10", "E11.9"]}),
    ],
)
def test_a_list_of_codes(content):
    assert lists.read_code_list(write("list", content)) == ["E11.9", "I10"]


def test_an_audit_sheet_with_copied_columns():
    text = "encounter_id,mrn,code,verdict,auditor,comment\n"
    text += "7/1,7,I10,either 2,ann,Why\n7/1,7,Z23,,Ann,\n"
    (ballot,) = read_sheets([write("a.csv", text)], Settings(id_column="mrn,visit")).ballots
    said = (ballot.ids, ballot.codes, ballot.verdicts, ballot.comments)
    assert [column.expanded().to_pylist() for column in said] == [
        ["7/1", "7/1"],
        ["I10", "Z23"],
        ["either 2", ""],
        ["Why", ""],
    ]
    assert (ballot.auditor, str(ballot.error("x", 1))) == ("Ann", "a.csv, line 3: x")
    text = "mrn,visit,code,verdict\n7,1,I10,yes\n"
    assert (
        read_sheets([write("a.csv", text)], Settings(id_column="mrn,visit")).ballots[0].ids[0]
        == "7/1"
    )
