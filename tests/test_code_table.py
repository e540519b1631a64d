import gzip
import json
import random

import pandas as pd
import pytest
from conftest import write

from stylecode.core import icd10cm
from stylecode.core.codes import Systems
from stylecode.errors import InputError
from stylecode.read.code_table import read_code_table

# Before October 2025, G35 had no codes under it.
ROWS = [
    ("E11", 0, "Type 2 diabetes mellitus"),
    ("E119", 1, "Type 2 diabetes mellitus without complications"),
    ("G35", 1, "Multiple sclerosis"),
    ("H8109", 1, "Ménière's disease, unspecified ear"),
    ("I10", 1, "Essential (primary) hypertension"),
]
ORDER = "".join(
    f"{number:05} {code:7} {flag} {said[:20]:60} {said}\r\n"
    for number, (code, flag, said) in enumerate(ROWS, 1)
)
FRAME = pd.DataFrame(
    [(f"{code[:3]}.{code[3:]}".rstrip("."), said[:9], said) for code, _, said in ROWS],
    columns=["ICD", "Short", "Long"],
    index=range(100, 105),
)
MAPPING = dict(zip(FRAME.ICD, FRAME.Long, strict=True))


def saved(method, name, **options):
    getattr(FRAME, method)(name, **options)
    return name


@pytest.mark.parametrize(
    "source",
    [
        lambda: write("order.txt", ORDER),
        lambda: write("order.txt", ORDER.encode("cp1252")),
        lambda: write("order.txt.gz", gzip.compress(ORDER.encode())),
        lambda: write("codes.txt", "".join(f"{code:7} {said}\n" for code, _, said in ROWS)),
        lambda: write("a.csv", "Our codes\n\n" + FRAME.to_csv()),
        lambda: write("a.json", json.dumps(MAPPING, indent=1)),
        lambda: saved("to_csv", "a.csv", sep=";", index=False, encoding="utf-8-sig"),
        lambda: saved("to_csv", "a.txt", sep="\t", header=False, encoding="utf-16"),
        lambda: saved("to_excel", "a.xlsx"),
        lambda: saved("to_parquet", "a.parquet"),
        lambda: saved("to_json", "a.jsonl", orient="records", lines=True),
        lambda: FRAME,
        lambda: FRAME.set_index("ICD").Long,
        lambda: MAPPING,
    ],
)
def test_every_form_of_a_table_reads_alike(source):
    table = read_code_table(source())
    assert table.billable() == {code: said for code, said in MAPPING.items() if code != "E11"}
    assert [table.exists(code) for code in ("E11", "E119", "E11.9", "J00")] == [1, 1, 1, 0]


def test_a_column_says_what_is_billable():
    table = read_code_table(write("a.csv", "code,billable,name\nE11,no,Diabetes\nI10,yes,High BP"))
    assert table.billable() == {"I10": "High BP"}
    assert table.edition == table.title == "a.csv"


def test_a_table_may_be_of_another_system():
    table = read_code_table({"401.9": "Hypertension", "40.19": "Lymph test", "V58.61": "Warfarin"})
    systems = Systems(["401.9"])
    said = [table.description(code, systems) for code in ("4019", "40.19", "V58.61")]
    assert said == ["Hypertension", "Lymph test", "Warfarin"]
    assert icd10cm.bundled().description("V58.0", systems) == ""  # in ICD-10, a truck accident


@pytest.mark.parametrize("content", ["I10\nE11.9\n", "a,b\nsome,words\n", "id,code\n1,I10"])
def test_what_is_no_table_is_refused(content):
    with pytest.raises(InputError, match="no table of codes and descriptions"):
        read_code_table(write("a.csv", content))


def test_relatives_need_no_headings():
    table = read_code_table(dict.fromkeys(["M17.0", "M17.11", "M17.12", "M25.561"], "A joint"))
    assert table.relatives("M17.19") == ["M17.0", "M17.11", "M17.12"]


def test_the_bundled_edition():
    table = read_code_table(None)
    assert table.title == "the April 2026 edition of ICD-10-CM"
    assert table.description("I10") == "Essential (primary) hypertension"
    assert [table.is_billable(c) for c in ("E11.9", "E119", "E11", "B20", "G35")] == [1, 1, 0, 1, 0]
    assert not any(map(table.exists, ("M60-M79", "1", "E1.19", "E119.", "E11.99", "")))
    assert {"M17.11", "M17.12", "M17.0"} <= set(table.relatives("M17.11"))


def test_a_cache_that_is_damaged_anywhere_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path)
    whole = icd10cm.bundled().billable()
    assert icd10cm.bundled.__wrapped__().exists("I10")
    (path,) = tmp_path.iterdir()
    good = path.read_bytes()
    for at in (random.Random(0).randrange(len(good)), len(good) - 5000):  # a part; their directory
        path.write_bytes(good[:at] + bytes(200) + good[at + 200 :])
        table = icd10cm.bundled.__wrapped__()
        assert {code: table.description(code) for code in whole} == whole
    monkeypatch.setattr(icd10cm, "_library", None)  # so all must now come from the cache
    assert all(map(icd10cm.bundled.__wrapped__().is_billable, whole))
