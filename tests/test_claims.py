"""The claim figures, against hand arithmetic and plain Python."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from conftest import write
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from stylecode.align.load import against_gold, between_coders
from stylecode.core.codesets import UNPLACED
from stylecode.core.settings import Settings
from stylecode.measures import claims as measures
from stylecode.measures.claims import Claims
from stylecode.render.views.claims import blocks, warnings


def pair(gold, pred, **settings):
    """Aligned codings from texts such as "I10#1 J3301*4": a position follows #, and units *."""

    def entries(text):
        for word in text.split():
            word, _, units = word.partition("*")
            code, _, position = word.partition("#")
            yield code, int(position or UNPLACED), float(units or "nan")

    def plain(coding):
        return {key: [entry[0] for entry in entries(text)] for key, text in coding.items()}

    def filled(sets, coding):
        known = {(key, e[0]): e for key, text in coding.items() for e in entries(text)}
        keys = zip(sets.ids.take(sets.encounter).to_pylist(), sets.code, strict=True)
        found = [known[key, sets.codes[code]] for key, code in keys]
        position, units = (np.array([entry[i] for entry in found]) for i in (1, 2))
        text = " ".join(coding.values())
        return replace(
            sets,
            principal=position == 1 if "#" in text else None,
            units=units if "*" in text else None,
        )

    study = against_gold(plain(gold), [plain(pred)], settings=Settings(**settings))
    codings = study.gold, *study.systems.values()
    return codings if settings else tuple(map(filled, codings, (gold, pred)))


def claims(gold, pred, clusters=None, counted=None, **settings):
    counted = np.array(counted or [True] * len(gold))
    return measures.claims(*pair(gold, pred, **settings), counted, clusters)


def numbered(*texts):
    return {f"e{i}": text for i, text in enumerate(texts)}


def test_files_without_claims_have_no_figures():
    assert claims({"a": "E11.9 I10"}, {"a": "I10 99213-25"}) == Claims()
    assert claims({"a": "I10 99213-25"}, {"a": "I10"}) == Claims()
    assert claims({"a": "36415"}, {"a": "36415"}) == Claims()
    assert list(blocks({"x": Claims()})) == []
    for measure in (measures.principal, measures.units, measures.visit_level_accuracy):
        assert measure(*pair({"a": "I10"}, {"a": "I10"})) is None


def test_code_systems_are_scored_apart():
    gold = numbered("E11.9 I10 99213 J3301", "J06.9", "R05.9 36415")
    pred = {"e0": "E11.9 99214 J3301 JUNK", "e1": "J06.9"}
    diagnoses, procedures = claims(gold, pred).code_systems
    assert (diagnoses.name, diagnoses.encounters) == ("diagnoses", 3)
    assert vars(diagnoses.counts) == {"tp": 2, "fp": 1, "fn": 2}
    assert diagnoses.sample.f1 == pytest.approx((0.5 + 1 + 0) / 3)
    assert (procedures.encounters, procedures.sample.f1) == (2, 0.25)  # e1 has none to get right
    assert procedures.micro.f1 == pytest.approx(2 / 5)


@pytest.mark.parametrize("level", ["category", "chapter"])
def test_code_systems_at_a_level(level):
    found = claims({"a": "E11.9 99213"}, {"a": "E11.65 99214"}, level=level)
    assert [part.sample.f1 for part in found.code_systems] == [1, 0]


def test_digits_that_may_be_of_either_system_give_no_split():
    coding = {"a": "4019 25000 V5861 99213 36415"}
    assert claims(coding, coding).code_systems == ()
    assert claims({"a": "401.9 99213"}, {"a": "401.9 99213 36415"}).code_systems
    assert claims({"a": "I10 99213 OTHER 42"}, {"a": "I10 99213"}).code_systems


def test_the_principal_code():
    gold = numbered("I11.0#1 I50.23#2", "A41.9#1 N39.0#2", "J18.9#1", "N17.9#1", "I10#2", "I10#1")
    pred = numbered("I11.0#1", "N39.0#1 A41.9#2", "J18.9#1 I10#1", "N17.9", "I10#1")
    found = claims(gold, pred).principal  # a swap, a hedge, none stated, and one unanswered
    assert (found.encounters, found.accuracy) == (5, 0.2)
    assert found.interval.low < 0.2 < found.interval.high
    assert measures.principal(*pair(gold, pred)).value == 0.2
    assert claims(gold, numbered("I11.0")).principal is None
    assert claims(gold, numbered("I11.0#2")).principal is None


def test_the_principal_is_a_diagnosis_unless_there_are_only_procedures():
    assert claims({"a": "I10#1 99213#1"}, {"a": "I10#1 99214#1"}).principal.accuracy == 1
    assert claims({"a": "99213#1 36415#2"}, {"a": "99213#2 36415#1"}).principal.accuracy == 0


def test_modifiers():
    gold = numbered("99213-25 20610-RT J3301", "20610-LT 20610-RT 36415", "99214-25")
    pred = numbered("99213 20610-LT J3301", "20610-59-RT 36415", "99215")
    found = claims(gold, pred).modifiers
    assert (found.lines, found.accuracy, found.dropped, found.added) == (5, 0.4, 2, 2)


def test_a_system_that_drops_every_modifier_is_still_measured():
    found = claims({"a": "99213-25"}, {"a": "99213"}).modifiers
    assert (found.accuracy, found.dropped) == (0, 1)


LINES = st.sets(st.sampled_from(["20610", "20610-LT", "20610-RT", "20610-59-RT", "36415", "I10"]))


@given(st.lists(st.tuples(LINES, LINES), max_size=8))
def test_modifier_lines_agree_with_plain_sets(rows):
    rows = [({"99213-25"}, {"99213"}), *rows]
    found = claims(*(numbered(*map(" ".join, side)) for side in zip(*rows, strict=True))).modifiers
    rows = [(a - {"I10"}, b - {"I10"}) for a, b in rows]
    bases = [[Counter(code[:5] for code in side) for side in row] for row in rows]
    lines = sum((a & b).total() for a, b in bases)
    assert found.lines == lines
    assert found.accuracy == pytest.approx(sum(len(a & b) for a, b in rows) / lines)


def test_units():
    gold = numbered("J3301*4 20610*1 36415 17003*3 99213*1 93000", "J3301*4")
    pred = numbered("J3301*40 20610 36415 17003 99214*1 93000*1")
    found = claims(gold, pred).units
    assert (found.lines, found.accuracy, found.over, found.under) == (4, 0.5, 1, 1)
    assert found.unanswered == 1
    assert measures.units(*pair(gold, pred)).value == 2 / 5
    assert claims(gold, numbered("J3301 99213")).units is None
    assert claims(numbered("J3301 99213"), pred).units is None
    assert claims(gold, numbered("I10*1 99213")).units is None
    assert claims(numbered("I10*1 99213"), numbered("99213*1")).units is None


def test_fractions_of_units_that_were_added_up():
    assert claims({"a": "99213 J3301*0.3"}, {"a": f"J3301*{0.1 + 0.2}"}).units.accuracy == 1


def test_visit_levels():
    rows = [
        ("99213", "99215"),
        ("99309", "99310"),
        ("99214-25", "99214"),
        ("99204", "99203"),
        ("99213", "99203"),  # another family
        ("99233", "99234"),
        ("99213", "99213 99214"),
        ("99213 99214", "99214"),
        ("99395", "99396"),  # preventive
        ("99213", "I10"),
    ]
    gold, pred = (numbered(*side) for side in zip(*rows, strict=True))
    gold["unanswered"] = "99213"
    found = claims(gold, pred).visit_levels
    assert (found.encounters, found.over, found.equal, found.under) == (4, 2, 1, 1)
    assert (found.in_gold, found.accuracy, found.leans) == (9, 1 / 9, None)
    assert measures.visit_level_accuracy(*pair(gold, pred)).value == 1 / 9


def visits(over, under, **options):
    pred = numbered(*["99214"] * over, *["99212"] * under, "99213")
    return claims(dict.fromkeys(pred, "99213"), pred, **options)


@pytest.mark.parametrize(
    ("over", "under", "leans"), [(5, 0, None), (6, 0, "over"), (2, 12, "under"), (30, 20, None)]
)
def test_the_sign_test(over, under, leans):
    found = visits(over, under)
    assert found.visit_levels.p_value == pytest.approx(binomtest(over, over + under).pvalue)
    assert found.visit_levels.leans == leans
    assert len(warnings("x", found)) == (leans == "over")


def test_one_patients_visits_are_one_piece_of_evidence():
    levels = visits(10, 0, clusters=np.arange(11) // 5).visit_levels
    assert (levels.p_value, levels.leans) == (0.5, None)


def test_encounters_that_do_not_count_are_in_no_figure():
    gold, pred = numbered("I10#1 99213-25*1", "I10#1 99213-25*1"), numbered("I10#1 99213-25*1")
    pred["e1"] = "E11.9#1 99213*2"
    assert claims(gold, pred, counted=[True, False]) == claims({"a": gold["e0"]}, {"a": gold["e0"]})


def test_the_table_has_a_column_for_each_system():
    leaning = visits(12, 0)
    (table,) = blocks({"x": leaning, "y": claims({"a": "I10#1"}, {"a": "I10#1"})})
    assert list(table.header[1:]) == ["x", "y"]
    assert (table.rows[0][1], table.rows[0][2][:5]) == ("-", "100.0")
    assert table.rows[-1] == ["Visits higher / equal / lower", "12 / 1 / 0", "-"]
    assert "higher in 12 of 13 visits, and lower in 0 (p < 0.001)" in warnings("x", leaning)[0]


def test_what_stands_beside_the_keys_follows_a_choice_of_encounters():
    rows = "id,seq_num,cpt,units\n1,1,J3301,4\n2,2,J1100,8\n2,1,J3301,2\n"
    study = between_coders([write("lines.csv", rows)], scope="own")
    assert study.select(np.array([False, True])).gold.units.tolist() == [8, 2]
