"""Files as people have them give the result of a clean file, or a message."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from conftest import INPUTS, codings, notes, refusal, run_json, write
from hypothesis import given

import stylecode
from stylecode import InputError, score
from stylecode.align.load import between_coders
from stylecode.core.settings import Settings

pytestmark = pytest.mark.usefixtures("both_parsers")
GOLD = INPUTS / "gold.csv"
SETS = {"1001": ["E11.9", "I10"], "1002": ["J06.9"]}


def read(source, **options):
    return between_coders([source], Settings(**options), "own").gold.to_dict()


@pytest.mark.parametrize("path", sorted(INPUTS.glob("same*/*")), ids=lambda path: path.name)
def test_samples_with_one_answer(path):
    if path.name == "id-on-first-row-only.csv":
        assert "line 3: the row has no id" in refusal("score", GOLD, path)
        return
    result = run_json("score", GOLD, path)
    assert (result["encounters"], result["sample"]["f1"]) == (4, pytest.approx(0.525))
    assert result["counts"] == {"tp": 5, "fp": 2, "fn": 3}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("broken-line.jsonl", ["line 2", "not valid JSON"]),
        ("code-mangled-by-spreadsheet.csv", ["line 3", "3.00E+03", "as text"]),
        ("empty.csv", ["empty"]),
        ("no-shared-ids.csv", ["'1001.txt'", "'1001'"]),
        ("two-code-columns.csv", ["gold_codes", "predicted_codes", "--code-column pred="]),
        ("unclosed-quote.csv", ["line 3", "never closed"]),
    ],
)
def test_samples_that_need_a_message(name, words):
    message = refusal("score", GOLD, INPUTS / "message" / name)
    assert all(word in message for word in [name, *words])


def long(sets):
    rows = [(key, code) for key, own in sets.items() for code in sorted(own) or [None]]
    return pd.DataFrame(rows, columns=["hadm_id", "icd_code"], dtype=object)


def cells(sets):
    return pd.DataFrame({"Note ID": list(sets), "codes": [", ".join(own) for own in sets.values()]})


def lists(sets):
    return pd.DataFrame({"id": list(sets), "labels": [sorted(own) for own in sets.values()]})


def wide(sets):
    rows = [[key, *own, *[None] * (5 - len(own))] for key, own in sets.items()]
    return pd.DataFrame(rows, columns=["claim_id", *(f"DX{i}" for i in range(1, 6))], dtype=object)


def as_text(delimiter, encoding, end, title="", packed=bytes):
    def saved(frame):
        text = frame.assign(remark='caf\xe9, "d\xe9j\xe0"\nvu').to_csv(
            sep=delimiter, index=False, lineterminator=end
        )
        return write("file", packed((title + text).encode(encoding)))

    return saved


def as_binary(method, **options):
    def saved(frame):
        getattr(frame, method)(buffer := io.BytesIO(), **options)
        return write("file", buffer.getvalue())

    return saved


CONTAINERS = {
    "csv": as_text(",", "utf-8", "\n"),
    "excel csv": as_text(";", "cp1252", "\r\n", "Export, week 3\r\n\r\n"),
    "unicode text": as_text("\t", "utf-16", "\r\n"),
    "gzipped bars": as_text("|", "utf-8-sig", "\r\n", packed=gzip.compress),
    "xlsx": as_binary("to_excel", startrow=2, startcol=1, engine="openpyxl"),
    "parquet": as_binary("to_parquet"),
    "feather": as_binary("to_feather"),
    "json lines": as_binary("to_json", orient="records", lines=True),
    "json records": as_binary("to_json", orient="records", indent=2),
    "json columns": as_binary("to_json"),
    "json split": as_binary("to_json", orient="split"),
    "dataframe": lambda frame: frame,
    "indexed dataframe": lambda frame: frame.set_index(frame.columns[0]),
    "arrow": pa.Table.from_pandas,
}


@pytest.mark.parametrize("container", CONTAINERS)
@given(codings(1))
def test_random_sets_come_back_from_every_container_and_layout(container, drawn):
    for layout in (long, cells, lists, wide):
        assert read(CONTAINERS[container](layout(drawn[0]))) == {
            key: sorted(own) for key, own in drawn[0].items()
        }


@given(codings(1))
def test_random_sets_come_back_from_ragged_rows_and_mappings(drawn):
    sets = {"e": {"I10"}, **drawn[0]}
    ragged = "".join(f"{key}|{'|'.join(own)}\n" for key, own in sets.items())
    for source in (write("a", ragged), write("b", "id|codes\n" + ragged), write("c", sets), sets):
        assert read(source) == {key: sorted(own) for key, own in sets.items()}


SAME = {
    "old Mac line ends": "id,code\r1001,E11.9\r1001,I10\r1002,J06.9\r",
    "sep line": "sep=;\nid;codes\n1001;E11.9,I10\n1002;J06.9\n",
    "space after comma": 'id, codes\n1001, "E11.9, I10"\n1002, "J06.9"\n',
    "total row": "id,code\n1001,E11.9\n1001,I10\n1002,J06.9\nTotal,3\n",
    "footer": "id,code\n1001,E11.9\n1001,I10\n1002,J06.9\n\nExported on Monday\n",
    "psql": "  id  | code\n------+-------\n 1001 | E11.9\n 1001 | I10\n 1002 | J06.9\n(3 rows)\n",
    "markdown": "| id | codes |\n|---|---|\n| 1001 | E11.9, I10 |\n| 1002 | J06.9 |\n",
    "files joined": "id,code\n1001,E11.9\n1001,I10\nid,code\n1002,J06.9\n",
    "R row names": '"id","codes"\n"1","1001","c(""E11.9"", ""I10"")"\n"2","1002","J06.9"\n',
    "unknown header": "caso,salida\n1001,E11.9;I10\n1002,J06.9\n",
    "title, no header": "Coding export\n1001,E11.9\n1001,I10\n1002,J06.9\n",
    "one word, no header": "Export\n1001,E11.9\n1001,I10\n1002,J06.9\n",
    "note text": "id,text,codes\n1001,Has diabetes,E11.9;I10\n1002,Has a cold,J06.9\n",
    "a flag for the first": "id,DX,PDX\n1001,E11.9,P\n1001,I10,S\n1002,J06.9,P\n",
    "headings": "id,code\nCardiology,\n1001,E11.9\n1001,I10\nClinic,\n1002,J06.9\n",
    "numbered with #": "id,ICD-10 #1,ICD-10 #2\n1001,E11.9,I10\n1002,J06.9,\n",
    "marks": 'id,codes\n1001,"Answer: E11.9 (primary), I10 (Y)"\n1002,A cold [J06.9]\n',
    "descriptions": 'id,codes\n1001,"E11.9 (Diabetes), I10 (High, essential)"\n1002,J06.9\n',
    "words between": 'id,codes\n1001,"E11.9 Diabetes, I10 Hypertension"\n1002,J06.9\n',
    "words first": 'id,codes\n1001,"Diabetes (E11.9), Hypertension (I10)"\n1002,J06.9\n',
    "raw and parsed": "id,response,codes\n1001,I10 and E11.9,E11.9;I10\n1002,J06.9,J06.9\n",
    "two sources": "id,source,code\n1001,claim,E11.9\n1001,chart,I10\n1002,claim,J06.9\n",
    "one list twice": "id,codes\n1001,E11.9;I10\n1002,J06.9\n1001,E11.9;I10\n",
    "pandas array": "id,codes\n1001,\"<ArrowStringArray>\n['E11.9', 'I10']\nLength: 2, dtype: str\""
    "\n1002,J06.9\n",
    "fillers": "id,dx1,dx2,dx3\n1001,E11.9,I10,0\n1002,J06.9,-9,0\n",
    "no header, descriptions": "1001,E11.9,Diabetes\n1001,I10,Hypertension\n1002,J06.9,A cold\n",
    "other codes": "id,zip_code,drg,dx_codes\n1001,10001,470,E11.9 I10\n1002,94110,152,J06.9\n",
    "diagnosis in words": "id,Diagnosis,Code\n1001,Diabetes,E11.9\n1001,BP,I10\n1002,Cold,J06.9\n",
    "primary and others": "id,Primary Dx,Secondary Dx\n1001,E11.9,I10\n1002,J06.9,NULL\n",
    "text guards": 'id,codes\n="1001",\'E11.9;I10\n\'1002,="J06.9"\n',
    "invisible": "id,codes\n1001\u00a0,E11.9\u200b;\u00a0I10\n\ufeff1002,J06.9\n",
    "bullets": 'id,codes\n1001,"1. **E11.9** (Diabetes)\n2. I10: Hypertension"\n1002,J06.9\n',
    "objects in a cell": "id,codes\n1001,\"[{'code': 'E11.9'}, {'code': 'I10'}]\"\n1002,J06.9\n",
    "slash": "id,codes\n1001,E11.9/I10\n1002,J06.9\n",
    "inches": 'id,code,note\n1001,E11.9,5" tall\n1001,I10,"High" BP\n1002,J06.9,\n',
    "confidence in the encounter": "id,codes,confidence\n1001,E11.9;I10,0.9\n1002,J06.9,0.2\n",
    "wrapped": {"model": "m", "results": [{"id": k, "out": {"codes": v}} for k, v in SETS.items()]},
    "mapping to records": {key: {"codes": own, "why": "text"} for key, own in SETS.items()},
    "columns": {"id": list(SETS), "codes": list(SETS.values())},
    "spans": [{"id": k, "label": [[100, 120, c] for c in own]} for k, own in SETS.items()],
    "pairs": list(SETS.items()),
    "mixed lines": '{"id": 1001, "codes": ["E11.9", {"code": "I10"}]}\n'
    '{"id": "1002", "codes": "J06.9"}',
}


@pytest.mark.parametrize("name", SAME)
def test_ordinary_files(name):
    assert read(write("file", SAME[name])) == SETS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_accent_far_down_a_file(encoding):
    text = "id,code\n" + "1,I10\n" * 200_000 + "\xc5sa-2,E11.9\xa0\n"
    assert read(write("file", text.encode(encoding))) == {"1": ["I10"], "\xc5sa-2": ["E11.9"]}


def test_python_objects():
    frame = pd.DataFrame({"id": [1001.0, 1002.0], "codes": [np.array(["E11.9", "I10"]), {"J06.9"}]})
    assert (
        read(frame) == read(pd.Series(SETS)) == read({int(k): v for k, v in SETS.items()}) == SETS
    )
    assert read({"a": None, "b": float("nan"), "c": [99213]}) == {"a": [], "b": [], "c": ["99213"]}


def test_standard_input():
    result = run_json("score", GOLD, "-", stdin=(INPUTS / "same" / "long.csv").read_bytes())
    assert result["counts"]["tp"] == 5


def test_a_modifier_is_part_of_its_code():
    assert read({"a": "99213 25, 99213-25; 20610 - RT"}) == {"a": ["20610-RT", "99213-25"]}


def test_an_invalid_code_is_a_wrong_answer():
    assert score({"a": "I10"}, {"a": ["I10", "unknown code", "M60-M79"]}).counts.fp == 2


PRIVATE = "The patient reports a private and embarrassing matter"
REFUSED = {
    "id,code\n": "no rows",
    "I10\nE11.9\n": "one column",
    'id,code,note\n1,I10,"open\n2,I10,"other"\n': "line 2: a quote",
    "id,code,site\n1,I10,x\n2,I10,E11.9,x\n": "line 3: the row has more cells",
    f'id,code,n\n1,I10,"a\nb"\n\n2,{PRIVATE},\n': "line 5: the cell holds text",
    f"{PRIVATE},{PRIVATE}\n{PRIVATE},{PRIVATE}\n": "column",
    "id,code\n1.23457E+11,I10\n": "line 2: the id",
    "id;code\n1;401,9\n": "decimal comma",
    "id,codes\n1,['A00.0' ... 'Z99.0']\n": "cut short",
    "id,codes\n1,I10 (0.93)\n": "ranking",
    '{"id": 1, "prediction": "The code is J18.9", "gold": ["I10"]}': "'prediction' or 'gold'",
    "id,Primary Coder Dx,Secondary Coder Dx\n1,I10,Z23\n": "--code-column",
    "id,dx1,External Cause\n" + "1,I10,\n" * 300 + "2,I10,W19.XXXA\n": "'External Cause'",
    "id,system,codes\n1,x,I10\n1,y,Z23\n": "second coder",
    "id,code\n1,I10\ncode,id\nI10,2\n": "line 3: a second header",
    "id,icd_codes,model_response\n1,I10,Z23\n": "'icd_codes' or 'model_response'",
    "id,response,codes\n1,I10 and Z23,I10\n": "'codes' or 'response'",
    "id,gold,response\n1,I10,I10\n": "'gold' or 'response'",
    "id,source,code\n1,gold,I10\n1,model,Z23\n": "second coder",
    "id,user,code\n1,u1,I10\n1,u2,Z23\n": "second coder",
    "id,codes\n1,E11.9 T2DM\n": "line 2: the cell holds text",
    "id,codes\n1,99213; 36415 x2\n": "line 2: '36415 X2' may be units",
    "id,run,codes\n1,1,I10\n1,2,Z23\n": "second coder",
    "id,mrn,code\n1,A,I10\n2,A,Z23\n3,B,I10\n": "'id' or 'mrn'",
    "mrn,Discharge Date,code\n" + "7,May,I10\n" * 300 + "7,June,Z23\n": "several visits",
    "id,coder1_code,coder2_code\n1,I10,I10\n": "--code-column",
    "7,1001,E119\n7,1002,I10\n": "--code-column",
    "hadm_id,visit_id,code\n1,2,I10\n": "--id-column",
    "patient_id,visit_no,code\n7,1,I10\n8,1,I10\n": "several patients",
    "id,coder,code\n1,A,I10\n1,B,E11.9\n": "line 3: 'coder' gives",
    '{"1": ["I10"], "1": ["E11.9"]}': "twice",
    b"PK\x03\x04 not a workbook": "not a workbook",
    b"PAR1 not Parquet": "damaged",
    gzip.compress(b"id,code\n1,I10\n" * 99)[:30]: "gzip",
    b"%PDF\0\0": "not text",
}


@pytest.mark.parametrize("content", REFUSED, ids=list(REFUSED.values()))
def test_refused_with_the_cause_and_no_note_text(content):
    message = refusal("score", write("file", content), GOLD)
    assert REFUSED[content] in message
    assert "private" not in message


@pytest.mark.parametrize(
    "content",
    [
        "id,code\n1," + "I10 " * 300_000,
        json.dumps({"1": "I10 " * 300_000}),
        "[" * 100_000,
        '{"id": 1, "codes": ' + "[" * 40 + '"I10"' + "]" * 40 + "}",
    ],
    ids=["csv cell", "json cell", "brackets", "nesting"],
)
def test_limits(content):
    assert "the limit" in refusal("score", write("file", content), GOLD)


def test_files_that_cannot_be_read(tmp_path):
    assert "no such file" in refusal("score", "absent.csv", GOLD)
    assert "directory" in refusal("score", tmp_path, GOLD)


def test_codes_stored_as_numbers():
    with pytest.raises(InputError, match="stored as a number"):
        read(pd.DataFrame({"id": [1], "code": [38.9]}))
    with pytest.raises(InputError, match="lost zeros"):
        score({"1": "0389"}, pd.DataFrame({"id": [1], "code": [389]}))
    assert read(write("a.json", '{"1": [250.00]}')) == {"1": ["250.00"]}
    assert notes(score({"1": "0389"}, {"1": "389"})) == {"lookalike_codes": 1}


def test_one_file_as_gold_and_predictions():
    both = INPUTS / "message" / "two-code-columns.csv"
    choices = "--code-column", "gold=Gold Codes", "--code-column", "2=3"
    result = run_json("score", both, both, *choices)
    assert result["counts"] == {"tp": 3, "fp": 2, "fn": 1}
    assert [each["code_columns"] for each in result["inputs"]] == [
        ["gold_codes"],
        ["predicted_codes"],
    ]
    assert "not one of the inputs" in refusal("score", both, both, "--code-column", "glod=x")


def test_patterns_and_ids_in_two_columns():
    path = write("a.csv", "mrn,visit,dx1,dx2,cpt\n7,1,I10,R05.9,99213\n8,1,I10,,99214\n")
    found = read(path, id_column="mrn,visit", code_column="DX*")
    assert found == {"7/1": ["I10", "R05.9"], "8/1": ["I10"]}


def test_sheets():
    with pd.ExcelWriter("book.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"About this export": ["Run on Monday"]}).to_excel(book, sheet_name="About")
        long(SETS).to_excel(book, sheet_name="North")
        long({"1001": ["I10"]}).to_excel(book, sheet_name="South")
    assert "--sheet gold=NAME" in refusal("score", "book.xlsx", GOLD)
    assert read("book.xlsx", sheet="north") == SETS
    assert stylecode.agree("book.xlsx", "book.xlsx", sheet={1: "North", 2: "South"}).jaccard == 0.5


def test_an_id_that_is_merged_down_its_rows():
    book = openpyxl.Workbook()
    for row in (["id", "code"], ["1001", "E11.9"], [None, "I10"], ["1002", "J06.9"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save("book.xlsx")
    assert read("book.xlsx") == SETS


@pytest.mark.parametrize("row", [["1", "#REF!"], ["#REF!", "I10"]])
def test_an_error_value_in_a_workbook(row):
    pd.DataFrame([["2", "I10"], row], columns=["id", "code"]).to_excel("a.xlsx", engine="openpyxl")
    message = refusal("score", "a.xlsx", GOLD)
    assert "row 3" in message
    assert "#REF!" in message


def test_a_range_in_a_code_list_may_only_be_a_heading():
    gold = {"1": "C01 I10"}
    assert score(gold, gold, codes=["C00-C75", "C01"]).counts.tp == 1
    with pytest.raises(InputError, match="the range C00-C75"):
        score(gold, gold, codes=["C00-C75", "I10"])


def test_a_cutoff_without_scores_is_an_error():
    assert "no input has one" in refusal("score", GOLD, GOLD, "--top-k", 3)


@pytest.mark.parametrize("text", ["1001\n1002\n", "id,\n1001,\n1002,\n", ",0\n0,1001\n1,1002\n"])
def test_lists_of_encounters(text):
    assert read(SETS | {"1003": ["Z23"]}, encounters=write("list", text)) == SETS


@pytest.mark.parametrize("name", ["rank", "distance"])
def test_the_best_rank_or_distance_is_the_lowest(name):
    path = write("a.csv", f"id,code,{name}\n1,Z23,1\n1,I10,2\n")
    for cutoff in ({"top_k": 1}, {"threshold": 1, "score_column": {"pred": name}}):
        assert score({"1": "Z23"}, path, **cutoff).sample.f1 == 1


def test_two_lists_for_one_id_are_joined_only_on_request():
    path = write("a.csv", "id,codes\n1001,E11.9\n1002,J06.9\n1001,I10;Z23\n")
    assert "line 4: its encounter has a second list" in refusal("score", GOLD, path)
    result = score(SETS, path, code_column="codes")
    assert (result.counts.tp, result.counts.fp, notes(result)) == (3, 1, {"merged_rows": 1})


def test_a_coders_name_in_another_case():
    rows = "1,N,Ann,I10\n1,N,Bob,I10\n2,N,ann,Z23\n2,N,Bob,I10\n"
    result = stylecode.agree(write("a.csv", "id,team,coder,code\n" + rows))
    assert (len(result.pairs), result.jaccard) == (1, 0.5)


def test_a_code_list_may_map_codes_to_numbers():
    listed = write("label2id.json", {"E11.9": 0, "I10": 1})
    assert score(SETS, SETS, codes=listed).counts.tp == 2


def test_an_ods_workbook():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [("id", "codes"), *((key, " ".join(own)) for key, own in SETS.items())]
    xml = "".join(f"<table:table-row>{(cell * 2).format(*row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile("book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<a><table:table table:name="A">{xml}</table:table></a>')
    assert read("book.ods") == SETS
