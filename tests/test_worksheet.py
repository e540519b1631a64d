import csv
from collections import Counter
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from conftest import A, B, X, refusal, run, write
from test_audit import OURS, ROWS, THEIRS

from stylecode import explain, split, worksheet


def test_a_worksheet_hides_the_team():
    ours, theirs = worksheet(OURS, THEIRS).to_frame(), worksheet(THEIRS, OURS).to_frame()
    assert ours.equals(theirs)
    assert list(zip(ours.encounter_id, ours.code, strict=True)) == ROWS
    assert ours.iloc[0].tolist()[2:] == ["Essential (primary) hypertension", "", ""]


FRAGILE = {"007": ["0389", "250.00", "3E03305"], "=1+1": ["=A1"], "123456789012345678": ["I10"]}


def test_fragile_text_survives_xlsx():
    worksheet(FRAGILE, FRAGILE, output="s.xlsx")
    book = openpyxl.load_workbook("s.xlsx")
    for key, code, _, verdict, _ in book.active.iter_rows(min_row=2):
        assert {(cell.data_type, cell.number_format) for cell in (key, code)} == {("s", "@")}
        verdict.value = "no" if code.value == "250.00" else "yes"
    book.save("s.xlsx")
    assert [each.code for each in split(FRAGILE, FRAGILE, audit="s.xlsx").errors] == ["250.00"]


def test_fragile_text_survives_csv():
    worksheet(FRAGILE, FRAGILE, output="s.csv")
    _, *rows = csv.reader(Path("s.csv").read_text("utf-8-sig").splitlines())
    assert all(cell.startswith("'") or cell == "I10" for row in rows for cell in row[:2])
    write("s.csv", "id,code,verdict\n" + "".join(f"{key},{code},y\n" for key, code, *_ in rows))
    assert split(FRAGILE, FRAGILE, audit="s.csv").teams[0].codes == 5


def test_a_worksheet_is_never_overwritten():
    run("worksheet", A, B, "-o", "s.csv")
    assert "exists" in refusal("worksheet", A, B, "-o", "s.csv")


def listed(result):
    return [(row["encounter_id"], row["code"]) for row in result.rows()]


def test_the_output_is_a_keyword():
    with pytest.raises(ValueError, match="output="):
        worksheet(A, B, "audit.xlsx")


def test_one_file_with_a_coder_column():
    rows = [
        {"id": key, "coder": coder, "codes": codes.split()}
        for coder, own in (("P", OURS), ("Q", THEIRS))
        for key, codes in own.items()
    ]
    result = worksheet(rows)
    assert listed(result) == ROWS
    assert list(result.to_frame()) == ["encounter_id", "code", "description", "verdict", "comment"]


def test_a_system_is_cut_off_and_its_skipped_encounters_are_listed():
    ranking = write("r.csv", "id,code,score\n4,J06.9,0.1\n4,J02.9,0.9\n4,R05.9,0.2\n")
    result = worksheet(THEIRS, system=ranking, top_k=1, disputed=True)
    assert listed(result) == [
        ("1", "I10"),
        ("2", "G56.01"),
        ("3", "I10"),
        ("4", "J02.9"),
        ("4", "J06.9"),
    ]


def test_disputed_encounters_keep_their_shared_codes():
    assert listed(worksheet(OURS, THEIRS, disputed=True)) == ROWS[:-1]
    with pytest.raises(ValueError, match="none is disputed"):
        worksheet(OURS, OURS, disputed=True)


def test_a_filled_workbook_with_an_added_row_and_a_comment():
    run("worksheet", A, B, "--system", X, "--keep", "clinic", "-o", "s.xlsx")
    book = openpyxl.load_workbook("s.xlsx")
    sheet = book["audit"]
    (dropdown,) = sheet.data_validations.dataValidation
    assert dropdown.formula1 == '"required,optional,either,either 2,wrong"'
    assert f"D{sheet.max_row + 100}" in dropdown.sqref
    assert "add a row" in " ".join(cell.value for cell in book["instructions"]["A"])
    assert (sheet["F1"].value, sheet["F2"].value) == ("clinic", "primary care")
    for row in sheet.iter_rows(min_row=2):
        row[3].value = "optional"
    sheet.append(["SYN02", "R05.1", None, None, "Cough is documented"])
    book.save("s.xlsx")
    _, added = explain(A, X, audit="s.xlsx", encounter="SYN02").lines
    assert (added.code, added.verdict, added.part) == ("R05.1", "required", "both_error")
    assert added.comment == "Cough is documented"
    assert split(A, B, audit="s.xlsx").parts.style == pytest.approx(1)


def test_a_sample_follows_its_seed_and_not_the_order_of_rows():
    backwards = pd.read_csv(A)[::-1]
    drawn = listed(worksheet(A, B, sample=5, seed=7))
    assert drawn == listed(worksheet(backwards, B, sample=5, seed=7))
    assert drawn != listed(worksheet(A, B, sample=5, seed=8))
    assert "--sample" in refusal("worksheet", A, B, "--seed", "1", "-o", "s.csv")


def test_a_sample_drawn_evenly_by_site():
    sites = ["large"] * 90 + ["small"] * 8 + ["tiny"] * 2
    rows = [{"id": f"e{i}", "site": site, "code": "I10"} for i, site in enumerate(sites)]
    sheet = worksheet(rows, rows, sample=12, evenly_by="site", keep="site").to_frame()
    assert Counter(sheet["site"]) == {"large": 5, "small": 5, "tiny": 2}


def test_a_sample_drawn_evenly_by_coder():
    """A lead coder does every chart again."""
    firsts = ["P"] * 90 + ["Q"] * 10
    rows = [
        {"id": str(i), "coder": coder, "code": "I10"}
        for i, first in enumerate(firsts)
        for coder in ("Lead", first)
    ]
    drawn = listed(worksheet(rows, sample=12, evenly_by="coder"))
    assert Counter(firsts[int(key)] for key, _ in drawn) == {"P": 6, "Q": 6}


def test_one_spelling_in_two_systems_survives_the_sheet():
    coding = write("a.csv", "id,code,icd_version\n1,V58.61,9\n2,V58.61,10\n")
    sheet = worksheet(coding, coding).to_frame().assign(verdict=["required", "wrong"])
    assert sheet["code"].nunique() == 2
    assert [team.rejected for team in split(coding, coding, audit=sheet).teams] == [1, 1]
