import pytest
from conftest import notes, write

import stylecode
from stylecode import score
from stylecode.core import icd10cm
from stylecode.core.codes import Systems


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


def test_the_code_table():
    assert icd10cm.description("I10") == "Essential (primary) hypertension"
    assert [icd10cm.is_billable(c) for c in ("E11.9", "E119", "E11", "B20")] == [1, 1, 0, 1]
    assert not any(map(icd10cm.exists, ("M60-M79", "1", "E1.19", "E11.99")))
    assert {"M17.11", "M17.12", "M17.0"} <= set(icd10cm.relatives("M17.11"))
