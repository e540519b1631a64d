"""A cell is a list of codes, each with an optional description, or it is prose."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylecode.core import arrays
from stylecode.core.column import Column
from stylecode.read import cells, notation
from stylecode.read.cells import CellError


def lists(*texts, extract=False):
    found = cells.split(arrays.texts(texts), extract)
    codes = iter(found.codes.expanded().to_pylist())
    return [" ".join(next(codes) for _ in range(length)) for length in found.lengths]


def codes(text, extract=False):
    """The codes of a cell that stands in a column of codes."""
    return lists(text, "I10", extract=extract)[0]


def problem(text, extract=False):
    with pytest.raises(CellError) as error:
        lists("I10", text, extract=extract)
    assert error.value.cell == 1
    return str(error.value)


BOTH = [
    "e11.9; i10",
    "E11.9 and I10",
    "E11.9 + I10",
    "E11.9/I10",
    "E11.9#I10",
    "E11.9. I10.",
    "E11.9 nan I10",
    "E11.9;N/A;I10;None",
    "E11.9\u200b;\u00a0I10",
    "\uff2511.9\u3001I10",
    "[np.str_('E11.9'), np.str_('I10')]",
    "array(['E11.9', 'I10'], dtype=object)",
    'c("E11.9", "I10")',
    "(u'E11.9', u'I10')",
    '[\\"E11.9\\", \\"I10\\"]',
    "<ArrowStringArray>\n['E11.9', 'I10']\nLength: 2, dtype: str",
    '="E11.9";I10',
    '```json\n["E11.9", "I10"]\n```',
    "<answer>E11.9, I10</answer><|im_end|>",
    "ICD-10 codes: E11.9, I10, etc.",
    "Final answer: E11.9 (primary), I10 (Y)",
    "ICD10CM:E11.9 ICD10CM//I10",
    "E11.9<br>I10",
    "E11.9_x000D_\nI10",
    "- E11.9\n- I10",
    "1. E11.9, 2. I10",
    "\u2022 E11.9 \u2022 I10",
    "E11.9\u2020I10*",
    "E11.9+ I10!",
    "E11.9 I10X",
    "E11.9, I10.X",
    "[{'code': 'E11.9', 'description': 'B12 deficiency'}, {'code': 'I10', 'code_type': 'ICD10'}]",
    '{"principal": "E11.9", "secondary": ["I10"], "diagnosis": "Diabetes", "why": "not J18.9"}',
]
DESCRIBED = [
    "E11.9 - Type 2 diabetes; I10 \u2013 Essential (primary) hypertension",
    "E11.9 Diabetes, I10 Hypertension, essential",
    "E11.9 DM|I10-Hypertension",
    "E11.9^Diabetes~\nI10=Hypertension",
    "E11.9 (Diabetes, type 2), I10 (High; essential)",
    "E11.9 (Diabetes) and I10 (Hypertension)",
    "(E11.9) Diabetes; [I10] Hypertension",
    "1. **E11.9**: Diabetes\n2) `I10`: Hypertension",
    "Diabetes, type 2 (E11.9), Hypertension [I10].",
    "Diabetes: E11.9; Hypertension - I10",
    "Diabetes and hypertension (E11.9, I10)",
    "['E11.9 Diabetes', 'I10 Hypertension']",
    "E11.9 Low vitamin B12, T12 fracture, B12; I10 Gro\u00dfer Druck",
]


@pytest.mark.parametrize("text", BOTH + DESCRIBED)
@pytest.mark.parametrize("extract", [False, True])
def test_notations(text, extract):
    assert codes(text, extract) == "E11.9 I10"
    found = cells.split(arrays.texts([text]), extract)
    assert (found.described, found.without_codes[0]) == (text in DESCRIBED, False)


READ = {
    "": "",
    "No codes found.": "",
    "character(0)": "",
    '{"codes": []}': "",
    "4019.0": "4019",
    "Z3A.20 (20 weeks), C4A.0 (Merkel cell, lip), O9A.111 Cancer": "Z3A.20 C4A.0 O9A.111",
    "BW28ZZZ XW033E5 GZHZZZZ/HZ2ZZZZ": "BW28ZZZ XW033E5 GZHZZZZ HZ2ZZZZ",
    "T36.0X1A W19.XXXA T36.0X": "T36.0X1A W19.XXXA T36.0X",
    "V58.61 Anticoagulants, 401.9 Hypertension, 311 Depression": "V58.61 401.9 311",
    "P07.15 Newborn, 1000-1249 grams; J3301 Injection, 100 mg": "P07.15 J3301",
    "765.14 Preterm, 1,000-1,249 grams": "765.14",
    "12002 Simple repair; 12.6 cm, 99213 Visit of 20-29 minutes": "12002 99213",
    "Z68.41 BMI 40.0-44.9, adult": "Z68.41",
    "Depression (311)": "311",
    # Modifiers
    "99213 25": "99213-25",
    "99213:25, 20610 - rt": "99213-25 20610-RT",
    "20610-RT-59-RT": "20610-59-RT",
    "20610 RT 59 20610/LT": "20610-59-RT 20610-LT",
    "20610-RT,59;36415": "20610-59-RT 36415",
    "CPT 99213 (25)": "99213-25",
    "99213 with modifier 25": "99213-25",
    "83036 QW and 36415": "83036-QW 36415",
    "99213 25 Office visit": "99213-25",
    "99214 25 minutes": "99214",
    "74177 CT abdomen": "74177",
    '{"cpt": "20610", "modifiers": ["RT", "59"]}': "20610-59-RT",
    # Wrong answers
    "unknown": "UNKNOWN",
    "invalid code": "INVALID CODE",
    "<unk>": "<UNK>",
    "I10, unknown, M60-M79": "I10 UNKNOWN M60-M79",
    "834.11A": "834.11A",
    "I10 834.11A S16.1A": "I10 834.11A S16.1A",
    "I10 Hypertension, 834.11A": "I10 834.11A",
    "HP:0001250": "HP:0001250",
    "ASPIRIN": "ASPIRIN",
    "20610-59-25": "20610-25-59",
    "ABCX": "ABCX",
    "GZHZZZZ; unknown": "GZHZZZZ UNKNOWN",
    '{"cpt": "99213", "why": "OK"}': "99213",
    '{"code": "I10", "modifier": "25"}': "I10",
    '{"codes": [], "why": "healthy"}': "",
    '{"code": "unknown"}': "UNKNOWN",
    "CODE1; 42; I10": "CODE1 42 I10",
    '{"modifier": "25", "code": "I10"}': "I10",
}


@pytest.mark.parametrize("text", READ)
def test_cells(text):
    assert codes(text) == READ[text]


PROSE = [
    "Jane Roe",
    "Roe, 54",
    "Roe; HIV; I10",
    "roe@example.org",
    "Roe_" * 11,
    "\u60a3\u8005\u6709\u9ad8\u8840\u538b",
    "The code is J06.9",
    "The patient has diabetes (E11.9)",
    "I10 was ruled out",
    "I10 or E11.9",
    "99213 or 99214",
    "I10 Hypertension E11.9 Diabetes",
    "I10 Hypertension, probably E11.9",
    "4019 Hypertension 4280 Heart failure",
    "I10 Hypertension\nHope this helps",
    "E11.9 T2DM",
    "Roe MRN: 4471923",
    "Roe (4471923)",
    "Roe (1954)",
    "Low vitamin (B12)",
    "500 mg amoxicillin",
    "2023 guidelines apply",
    "B12 deficiency",
    "Seen 2024-01-03, fine... 401,9",
    "I10 <think> hypertension",
    'Sure! {"codes": ["I10"]}',
    '{"codes": ["I10"]} or E11.9',
    '{"codes": ["I10"], "excluded_codes": ["E11.9"]}',
    '{"diagnosis": "a cold"}',
    '{"note": "a cold"}',
]


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_a_stop_that_quotes_nothing(text):
    assert problem(text) == notation.PROSE
    assert "--extract" in notation.PROSE


def test_words_are_labels_in_a_column_without_codes():
    assert lists("asthma; obesity", "['gout']") == ["ASTHMA OBESITY", "GOUT"]
    with pytest.raises(CellError):
        lists("asthma; obesity", "I10 Hypertension")


DAMAGED = {
    "401,9": "decimal comma",
    "I10; 36415 x2": "units",
    "J3301\u00d74": "units",
    "['A00.0' ... 'Z99.0']": "cut short",
    "I10 Hypertension, ...": "cut short",
    "3.00E+03": "spreadsheet",
    "I10;#REF!": "spreadsheet",
    "2024-03-01 00:00:00": "spreadsheet",
    "1-Mar": "spreadsheet",
}


@pytest.mark.parametrize("text", DAMAGED)
@pytest.mark.parametrize("extract", [False, True])
def test_damage_is_named(text, extract):
    assert DAMAGED[text] in problem(text, extract)


@pytest.mark.parametrize(
    "text",
    [
        "I10 (0.93)",
        "I10:0.93",
        "I10 93%",
        "I10 Hypertension, 0.93",
        "I10 Hypertension (confidence: 93%)",
        "{'I10': 0.9}",
        '[{"code": "I10", "confidence": "high"}]',
    ],
)
def test_a_score_makes_a_ranking(text):
    assert "ranking" in problem(text)
    assert codes(text, extract=True) == "I10"


REPLIES = {
    "The code is J06.9.": "J06.9",
    "I would assign **e11.9** and I10.The rest is history.": "E11.9 I10",
    "the code is i10, as p53 is normal": "I10",
    "<think>Maybe J18.9? No.</think>\nIt is J06.9": "J06.9",
    "J18.9 is unlikely.</think>J06.9": "J06.9",
    "<think>I10</think><think>It must be J18.9, or": "",
    "<|channel|>analysis<|message|>J18.9?<|end|><|channel|>final<|message|>J06.9": "J06.9",
    "Not J18.9. Final answer: J06.9": "J06.9",
    "Not J18.9. <answer>J06.9</answer> Nor R05.9.": "J06.9",
    'Not J18.9. {"codes": ["J06.9", "4280"], "rejected_codes": ["R05.9"]}': "J06.9",
    'So: {"codes": ["4280"]}': "4280",
    "A 101-year-old, seen in 2023 (486), weighs 250.5 and takes 500 mg B12 for E53.8": "E53.8",
    "Fracture of T12 at T11-T12, stage T2a, on D50W Q12H X10 days: it is S22.080A": "S22.080A",
    "See vitamin D25 in bed A12, MRN M123456, within I10-I16: use I11.0 here": "I11.0",
    "She has had I10 years on end": "I10",
    "She has a cold (and her pulse was 120) today": "",
    "She has E53.8, B12 being low (120 at most)": "E53.8",
    "Her pulse (120 at rest) is high": "",
    "So it is GZHZZZZ": "GZHZZZZ",
    "We see E11.9-2 of them": "E11.9",
    "WHO would use code T12 here": "T12",
    "Fever 101.3, platelets 45000, $120.50, 10000 units, BP 120/80 (2019): so 401.9": "401.9",
    "For zip 10001 and phone 555-123-4567, I see 250.00 (486) here": "250.00 486",
    "The ICD-9 codes are 4019 (hypertension), 311, and 1983.": "4019 311 1983",
    "Here you go:\n1. 4280 - heart failure\n- **486**: pneumonia\n120 were seen": "4280 486",
    "I'd bill 99213 with modifier 25 and 20610-RT-59, not 99211-99215": "99213-25 20610-59-RT",
    "Hmm... we did 0DTJ4ZZ and BW28ZZZ, 36415 x2, for 4471923": "0DTJ4ZZ BW28ZZZ 36415",
    "I cannot help with that.": "",
    "Sorry": "",
}


@pytest.mark.parametrize("reply", REPLIES)
def test_extraction(reply):
    assert codes(reply, extract=True) == REPLIES[reply]
    assert cells.split(arrays.texts([reply]), True).without_codes[0] == (not REPLIES[reply])


def test_an_empty_answer_is_no_reply_without_codes():
    assert not cells.split(
        arrays.texts(["", "None", "<think>a</think>[]"]), True
    ).without_codes.any()


CODES = [
    "E11.9",
    "i10",
    "I10X",
    "G01*",
    "401.9",
    "4019",
    "20610-RT-59",
    "0DTJ4ZZ",
    "38.93",
    "Z3A.20",
]


@given(
    st.lists(st.lists(st.sampled_from(CODES), max_size=4)), st.sampled_from([";", ", ", " ", "|"])
)
def test_cells_split_in_bulk_as_they_do_one_by_one(rows, separator):
    plain = [separator.join(row) for row in rows]
    mixed = [f"Codes: {text}" if i % 2 else text for i, text in enumerate(plain)]
    assert lists(*plain) == lists(*mixed) == lists(*(f"Codes: {text}" for text in plain))


@pytest.mark.parametrize("texts", [["I10", "Z23"], ["I10", "i10"], ["I10", ""], ["Z23 I10", "I10"]])
def test_the_codes_of_a_column_and_their_rows(texts):
    column = Column(arrays.texts(texts), np.array([1, 0, 1], np.int32))
    found, rows = cells.split(column.values).of(column)
    expected = [(row, code) for row in range(3) for code in column[row].upper().split()]
    assert list(zip(np.arange(3)[rows], found.expanded().to_pylist(), strict=True)) == expected


PIECES = [*CODES, *" ,;:-.()[]{}'\"\n*/<>#%", "code", "Roe", "25", "0.9", "</think>", "\u00e9"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_cell_makes_a_phrase_into_a_label(text):
    for extract in (False, True):
        try:
            found = cells.split(arrays.texts([text]), extract).codes.values.to_pylist()
        except CellError:
            continue
        assert all(code and code.split() == [code] for code in found)


def test_the_limit_is_in_characters():
    assert "the limit" in problem("I10 " * 250_001)
    assert problem("\u00e9 " * 400_000) == notation.PROSE


def test_modifiers_from_columns():
    assert cells.with_modifiers("20610-RT", ["xs, 59", "", "N/A", "25.0"]) == "20610-25-59-RT-XS"
    assert cells.with_modifiers("E11.9", ["25"]) == "E11.9"


@pytest.mark.parametrize(
    ("text", "starts", "starts_lettered", "holds"),
    [
        ("['I10', 'E11.9']", True, True, True),
        ("1. I10 Hypertension", True, True, True),
        ("BW28ZZZ", True, True, True),
        ("B12", True, True, True),
        ("4019", True, False, False),
        ("The code is J06.9.", False, False, True),
        ("B12 deficiency", False, False, False),
        ("Low vitamin B12", False, False, False),
        ("Low B12 is E53.8", False, False, True),
        ("XARELTO", False, False, False),
    ],
)
def test_questions_about_a_column(text, starts, starts_lettered, holds):
    column = arrays.texts([text])
    assert cells.start_with_code(column)[0] == starts
    assert cells.start_with_code(column, lettered=True)[0] == starts_lettered
    assert cells.hold_code(column)[0] == holds
