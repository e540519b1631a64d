from dataclasses import replace

import numpy as np
import pytest
from conftest import notes, write
from hypothesis import given, settings
from hypothesis import strategies as st

import stylecode
from stylecode import InputError, score
from stylecode.align.vocabulary import pin_versions, resolve
from stylecode.core import arrays
from stylecode.core.codes import KINDS, Speller, System, Systems, dotted, family
from stylecode.core.column import Column
from stylecode.core.result import Input
from stylecode.read.request import Coding


def tp(gold, pred, **options):
    return score({"a": gold}, {"a": pred}, **options).counts.tp


def test_the_dot_never_merges_two_codes():
    result = score({"a": "401.9 40.19"}, {"a": "4019"})
    assert (result.counts.tp, notes(result)["ambiguous_spelling"]) == (0, 1)
    assert vars(score({"a": "4019"}, {"a": "401.9 40.19"}).counts) == {"tp": 1, "fp": 1, "fn": 0}
    assert tp("E888.9", "E88.89") == 0


def test_spellings_of_one_code_count_once():
    assert vars(score({"a": "E11.9 e119"}, {"a": "R059 R05.9"}).counts) == {
        "tp": 0,
        "fp": 1,
        "fn": 1,
    }


def test_one_system_never_changes_anothers_score():
    result = stylecode.compare({"a": "4019"}, {"a": "401.9"}, {"a": "40.19"})
    assert [system.f1 for system in result.systems] == [1, 1]


def test_a_second_team_may_spell_differently():
    result = stylecode.explain({"a": "I10"}, {"a": "I10 R059"}, second={"a": "I10 R05.9"})
    assert result.codes["contested_extra"] == 1


@pytest.mark.parametrize(
    ("gold", "pred", "level", "matches"),
    [
        ("E11.9", "e1165", "category", 1),
        ("E11.9", "E10.9", "category", 0),
        ("E11.9", "E03.9", "chapter", 1),
        ("D49.0", "D50.0", "chapter", 0),
        ("S83.241A", "T88.7XXA", "chapter", 1),
        ("O9A.111", "O10.011", "chapter", 1),
        ("401.9", "401.1", "category", 1),
        ("401.9", "428.0", "chapter", 1),
        ("E849.0", "E849.7", "category", 1),
        ("E849.0", "E848", "category", 0),
        ("38.93", "38.91", "category", 0),
        ("99213", "99215", "category", 0),
        ("401.9", "99213 99215", "category", 0),
        ("0DTJ4ZZ", "0DTJ0ZZ", "category", 0),
        ("B2111ZZ", "B2151ZZ", "category", 0),
        ("99213 E11.9 G0439", "G0438", "category", 0),
    ],
)
def test_levels(gold, pred, level, matches):
    assert tp(gold, pred, level=level) == matches


def test_the_version_column_settles_shared_shapes():
    gold = write(
        "gold.csv",
        "hadm_id,icd_code,icd_version\n1,25000,9\n1,V5861,9\n1,E8342,9\n2,E8342,10\n2,V4352XA,10\n",
    )
    assert score(gold, {"1": "25000 V5861 E8342", "2": "E8342 V4352XA"}).sample.f1 == 1
    coarse = score(gold, {"1": "25001 V5867 E8341", "2": "E8351"}, level="category")
    assert coarse.per_code().set_index("code").tp.to_dict() == {
        "250": 1,
        "E83": 1,
        "E834": 1,
        "V43": 0,
        "V58": 1,
    }
    missed = stylecode.explain(gold, {"1": [], "2": []}).codes
    assert [missed[f"missed_{k}"] for k in ("status", "external_cause", "other")] == [1, 2, 2]


def test_a_procedure_column_is_compared_whole():
    gold = write("gold.csv", "id,hcpcs\n1,J1100\n")
    assert score(gold, {"1": "J1110"}, level="category").counts.tp == 0


@pytest.mark.parametrize(
    ("code", "kind"),
    [("R05.9", "symptom"), ("Z23", "status"), ("Y93.66", "external_cause"), ("U07.1", "other")],
)
def test_kinds(code, kind):
    assert Systems().kind(code) == kind


STATED = {"": 0, "10": System.ICD10, "9": System.ICD9, "P": System.OTHER}


def coding(text, **more):
    """From "4019@9 4019@P; I10": encounters end at a semicolon, and a stated system follows @."""
    rows = [
        (i, *w.partition("@")[::2]) for i, own in enumerate(text.split(";")) for w in own.split()
    ]
    ids = arrays.texts([str(i) for i in range(text.count(";") + 1)])
    return Coding(
        Input("a", "a.csv", "id", ("code",), len(ids)),
        Column(ids, np.array([row[0] for row in rows], np.int32)),
        Column.of(arrays.texts([row[1] for row in rows])),
        np.array([STATED[row[2]] for row in rows], np.int8) if "@" in text else None,
        **more,
    )


def resolved(*texts, against_gold=True):
    """The code of each entry of each coding, and the vocabulary."""
    codings = list(map(coding, texts))
    places = [np.arange(len(each.ids.values)) for each in codings]
    codings = pin_versions(codings, places, max(map(len, places)))
    found = resolve(codings, against_gold)
    assert found.codes == sorted(set(found.codes))
    entries = (at[each.codes.index] for each, at in zip(codings, found.places, strict=True))
    return [[found.codes[i] for i in own] for own in entries], found


def matches(gold, pred):
    """For each of the system's entries, which of gold's it is the same code as, or "-"."""
    (ours, theirs), _ = resolved(gold, pred)
    return "".join(str(ours.index(code)) if code in ours else "-" for code in theirs)


@pytest.mark.parametrize(
    ("gold", "pred", "expected"),
    [
        # A file that dots its codes is taken at its word.
        ("401.9 311", "401.9 31.1", "0-"),
        ("401.9 31.1", "401.9 311", "0-"),
        ("401.9 311 31.1", "4019 311", "01"),
        ("401.9 31.1", "4019 311", "01"),
        ("E11.9 J11.00", "E11.9 J1100", "0-"),
        ("E11.9 J1100", "E11.9 J11.00", "0-"),
        ("401.9 250.00", "401.9 25000", "0-"),
        ("E11.9 I25.10", "E11.9 I2510", "01"),  # no HCPCS code starts with I
        ("E11.9 J11.00", "E119 J1100", "01"),
        ("J11.00", "J1100", "0"),
        ("E119 J1100", "E11.9 J1100", "01"),
        ("J1100@10", "E11.9 J1100", "-0"),
        # Its word is worth less once it has dropped a dot.
        ("J11.00", "E11.9 R05.9 J069 J1100", "---0"),
        ("250.00", "401.9 4280 25000", "--0"),
        # Stated systems
        ("J1100@P J11.00@10", "J11.00@10 J1100@P", "10"),
        ("J1100@P", "J1100@10 J11.00", "--"),
        ("J1100@P J1100@10", "J1100@10 J1100@P J11.00", "101"),
        ("J1100 E119", "J1100@P J1100@10", "-0"),
        ("V58.61@9", "V58.61@10", "-"),
        ("V58.61@9 V58.61@10", "V58.61@10 V5861@9", "10"),
        ("4019@9 4019@P", "40.19 401.9", "10"),
        ("311@9 311@P", "31.1", "1"),
        ("E8342@9", "E83.42 E834.2", "-0"),
        ("E849@9 V103@9", "E84.9 V10.3", "-1"),
        ("4019@9 25000@9", "40.19 4019@P", "--"),
        ("3893@9 9604@9", "38.93 9604@P", "01"),  # a table of ICD-9 procedures
        ("I10@9 0DTJ4ZZ@10", "I10@10 0DTJ4ZZ@P", "01"),  # the shape knows better
        # A file that states nothing takes gold's word for the encounter.
        ("J1100@P; J1100@10", "J1100; J1100", "01"),
        ("V58.61@9 I10@10; V58.61@10 4019@9", "V58.61; V58.61", "02"),
        ("E8342@9; I10@10; E0100@P 4019@9", "; E8342; E0100; ", "-2"),
        ("E0100@P; 4019@9", "; E0100", "0"),
        # Two dotted spellings never share one code.
        ("4019", "40.19 401.9", "-0"),
        ("401.9", "4019@9 4019@P 25000@9", "0--"),
        ("311", "401.9 31.1 311", "--0"),
        ("1.2.3", "1.23 123 1.2.3", "--0"),
    ],
)
def test_a_code_is_its_system_and_its_spelling(gold, pred, expected):
    assert matches(gold, pred) == expected


def test_codes_of_one_spelling_get_names_of_their_own():
    (names,), _ = resolved("V5861@10 V5861@9 4019@9 4019@P 25000@9")
    assert resolved("311@9 311@P")[0] == [["311", "31.1"]]
    assert names == ["V58.61", "V58.61 (ICD-9)", "401.9", "40.19", "25000"]


def test_what_was_matched_or_kept_apart_is_told():
    result = score({"a": "E11.9 J11.00"}, {"a": "E11.9 J1100"})
    assert notes(result) == {"taken_as_written": 1}
    assert "taken_as_written" not in notes(score({"a": "I10"}, {"a": "E11.9 J11.00 J1100"}))
    assert notes(score({"a": "4019"}, {"a": "401.9 40.19"})) == {
        "respelt": 1,
        "ambiguous_spelling": 1,
    }
    (note,) = score({"a": "E11.9 R05.9"}, {"a": "R059 E119 J069"}).notes
    assert (note.count, "('E119' is 'E11.9')" in note.message) == (2, True)


def test_zeros_that_a_number_lost():
    gold, pred = coding("0389 250.10 I10"), coding("389 250.1")
    assert [(note.kind, note.count) for note in resolve([gold, pred], True).notes] == [
        ("lookalike_codes", 2)
    ]
    with pytest.raises(InputError, match="lost zeros"):
        resolve([gold, replace(pred, numeric=True)], True)


def test_coders_are_matched_against_them_all():
    (a, b, c), _ = resolved("4019 E119", "401.9 E11.9", "40.19", against_gold=False)
    assert (a, b, c) == (["4019", "E11.9"], ["401.9", "E11.9"], ["40.19"])


def test_the_labels_of_a_matrix_are_spellings_like_any_other():
    labels = Column(arrays.texts(["J069", "E119", "4019"]), np.zeros(0, np.int32))
    pred = replace(coding(""), codes=labels, matrix=[np.zeros((1, 3))])
    codings = pin_versions([coding("E11.9@10 401.9@9"), pred], [np.arange(1)] * 2, 1)
    found = resolve(codings, True)
    assert [found.codes[i] for i in found.places[1]] == ["J069", "E11.9", "401.9"]


SPELLINGS = "4019 401.9 40.19 311 31.1 J1100 J11.00 E119 E11.9 V5861 V58.61 25000 250.00 99213"
ENTRIES = st.tuples(
    st.sampled_from(SPELLINGS.split()), st.sampled_from(["", "", "@9", "@10", "@P"])
)
FILES = st.lists(ENTRIES.map("".join), min_size=1, max_size=6).map(" ".join)


def standing(entries, found, i):
    """All that a score can depend on: which entries are one code, and each one's system."""
    both = entries[0] + entries[i]
    return [(both.index(code), found.systems.of(code)) for code in both]


@settings(max_examples=300)
@given(FILES, FILES, FILES)
def test_another_file_changes_nothing(gold, pred, other):
    assert standing(*resolved(gold, pred), 1) == standing(*resolved(gold, other, pred), 2)


@settings(max_examples=200)
@given(FILES, FILES)
def test_a_file_matches_itself_and_row_order_changes_nothing(gold, pred):
    (ours, theirs), _ = resolved(gold, gold)
    assert ours == theirs
    backwards = (" ".join(text.split()[::-1]) for text in (gold, pred))
    assert [own[::-1] for own in resolved(*backwards)[0]] == resolved(gold, pred)[0]


@pytest.mark.parametrize(
    ("gold", "pred", "system"),
    [
        ("E11.9", "Z00.00 G0439", "P"),
        ("E11.9", "Z00.00 R05.9 J069 G0439", "P"),  # most have their dot
        ("E11.9", "Z00.00 R05.9 R059 E1165", "10"),  # it spells one code both ways
        ("E11.9", "E1165", "10"),
        ("E11.9 G0439", "G0438", "P"),
        ("E11.9 36415", "G0438", "P"),
        ("E11.9 99213", "J069 E1165", "10"),
        ("E119 99213", "E1165", "10"),
        ("E11.9 99213", "V2020", "P"),
        ("401.9 99213", "V5861", "9"),
        ("401.9", "V58.61", "9"),
        ("E11.9", "V58.61", "10"),
        ("401.9", "E8490", "9"),
        ("401.9 I10", "E8490", "10"),
        ("401.9 J1100@10", "E8490", "10"),
        ("401.9 99213", "311", "9"),
        ("401.9", "25000", "9"),
        ("401.9 99213", "25000", "P"),
        ("4019 V5861", "25000", "9"),
        ("4019@9", "25000", "9"),
        ("4019", "4280", "P"),
        ("4019 I10", "V58.61", "10"),
        ("I10", "4019@9", "9"),
        ("401.9 99213", "V103 J1100", "P"),
        ("401.9 25000@9 36415", "4280", "9"),
        ("4019 25000 V103", "V5861", "9"),
        ("V58.61@10 4019", "V43.52", "10"),
        ("I10 V43.52 311", "486", "P"),
        ("I10", "X20XXXA", "10"),
        ("I10", "B2111ZZ", "P"),
    ],
)
def test_the_system_of_a_shape_that_fits_several(gold, pred, system):
    (_, theirs), found = resolved(gold, pred)
    assert found.systems.of(theirs[-1]) == STATED[system]


@given(FILES, FILES)
def test_systems_in_bulk_are_those_of_each_code(gold, pred):
    found = resolved(gold, f"{pred} R05.9 E849.7 780-799 R00-R99 JUNK \u00c9T\u00c9")[1]
    systems, codes = found.systems, found.codes
    assert systems.of_each(codes).tolist() == list(map(systems.of, codes))
    assert [KINDS[i] for i in systems.kinds(codes)] == list(map(systems.kind, codes))
    assert systems.categories(codes) == list(map(systems.category, codes))
    assert systems.labels("chapter", codes) == [systems.chapter(code) or code for code in codes]


def test_a_category_of_both_versions_stays_two():
    gold, pred = (write(f"{v}.csv", f"id,code,icd_version\n1,V58.6{v % 9},{v}\n") for v in (9, 10))
    assert score(gold, pred, level="category").counts.tp == 0


def test_a_code_list_names_codes_with_or_without_the_dot():
    assert tp("E11.9 401.9 40.19 I10", "E11.9 401.9 40.19 I10", codes=["E119", "4019", "I10"]) == 2
    assert score({"a": "I10"}, {"a": "R059 J06.9 Z23"}, codes=["R05.9", "J069"]).counts.fp == 2
    assert tp("E11.9 I10", "E11.65 I10", codes=["E11"], level="category") == 1
    gold = write("gold.csv", "id,code,icd_version\n1,V58.61,9\n2,V58.61,10\n")
    assert score(gold, gold, codes=["V58.61"]).counts.tp == 2


def test_looking_spellings_up():
    speller = Speller(["311", "31.1", "401.9", "40.19", "E119", "I25.10"])
    found = speller.respell(["311", "4019", "E11.9", "I2510", "3.11", "J06.9"])
    assert found == ({"E11.9": "E119", "I2510": "I25.10"}, ["4019"])


@pytest.mark.parametrize("pred", ["E11.9", "99213 JUNK"])
def test_diagnoses_beside_procedures_need_both_in_every_input(pred):
    gold = coding("E11.9 99213@P", side_by_side="Choose one.")
    resolve([gold, coding("I10 36415")], True)
    with pytest.raises(InputError, match="Choose one"):
        resolve([gold, coding(pred)], True)


def test_only_e_codes_of_icd9_have_four_places_before_the_dot():
    assert [dotted(code, System.ICD9) for code in ("E8490", "V5861")] == ["E849.0", "V58.61"]


def test_families():
    assert family("99213") == family("99215-25") != family("99205")
    assert family("20610-RT") == family("20610") != family("20611")
    assert family("99233") != family("99234")
    assert family("99395") != family("99396")
    assert family("M60-M79") == "M60-M79"
