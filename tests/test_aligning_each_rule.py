"""Small inputs that each need one rule of coverage, matching, arrays or tables of scores."""

import numpy as np
import pandas as pd
import pytest
from conftest import notes, refusal, write
from test_coverage import coding, said
from test_reading_each_rule import refused

from stylecode import agree, pool, score
from stylecode.align.coverage import cover
from stylecode.core import arrays
from stylecode.read.results import read_sets

LABELS = ["E11.9", "I10"]


def having(**ids):
    """A coding for each role, with a letter for each of its encounters."""
    return [coding(role, list(own), private=False) for role, own in ids.items()]


@pytest.mark.parametrize(
    ("ids", "options", "text"),
    [
        ({"gold": "ab", "pred": "a"}, {"shared": True}, "lacks 1 encounter ('b'): left out."),
        ({"gold": "ab", "second": "a"}, {}, "('b'): left out of the figures that use it."),
        ({"gold": "ab", "pred": "ab"}, {"listed": ["a"]}, "1 encounter outside the list ('b')"),
        ({"gold": "a", "pred": "ab"}, {"listed": ["a", "b"]}, "('b'): taken to have no codes."),
        ({"gold": "a", "pred": "b"}, {"listed": ["a"]}, "no id matches one in the list"),
        ({"gold": "ab", "pred": "aB"}, {}, "1 id would match gold but for case or leading zeros"),
        ({"gold": "a", "pred": "b"}, {}, "pred.csv: no id matches one in gold.csv"),
        (
            {"a": "xy", "b": "yz", "c": "xz"},
            {"scope": "overlap", "shared": True},
            "No encounter is in enough of the files",
        ),
    ],
)
def test_what_is_said_of_coverage(ids, options, text):
    assert text in said(having(**ids), **options)


def test_the_form_of_a_patients_id_is_explained():
    assert "where # is a digit" in said([coding("gold", ["P1"]), coding("pred", ["1"])])


def test_two_codings_of_one_file_are_named_by_role():
    both = write("both.csv", "id,code,source\n1,I10,gold\n2,I10,gold\n1,I10,model\n")
    result = score(both, both, where={"gold": "source:gold", "pred": "source:model"})
    assert "pred lacks 1 encounter ('2'): scored as empty." in [n.message for n in result.notes]


def test_a_listed_encounter_without_codes_is_not_missing():
    found = cover(having(gold="ab", pred="a", second="a"), "gold", arrays.texts([*"abc"]), 0, 0)
    assert [seen.tolist() for seen in found.seen[1:]] == [[1, 0, 1], [1, 0, 0]]
    assert [note.count for note in found.notes if note.kind == "missing"] == [1]


@pytest.mark.parametrize(
    ("gold", "pred", "options", "tp", "told"),
    [
        ("I10 I10", "I10", {}, 1, {"repeated_codes": 1}),
        ("I10 Z23", "I10", {"codes": ["I10"]}, 1, {"unlisted_codes": 1}),
        ("I10 I11.9", "I10 I11.9", {"codes": ["I00-I99", "I10"]}, 1, {"unlisted_codes": 1}),
        ("I10 99213", "I10 99215", {"level": "category"}, 1, {"compared_whole": 2}),
    ],
)
def test_matches_and_notes(gold, pred, options, tp, told):
    result = score({"a": gold}, {"a": pred}, **options)
    assert result.counts.tp == tp
    assert notes(result).items() >= told.items()


@pytest.mark.parametrize(
    ("gold", "pred", "options", "counts"),
    [
        ([{0, 1}, {0, 1}], [{0}, {1}], {"labels": LABELS}, (2, 0, 2)),
        (np.array([LABELS, ["Z23"]], object), [["I10"], ["Z23"]], {}, (2, 0, 1)),
        ([np.array([1, 0]), [1, 1]], [[1, 1], [0, 1]], {"labels": LABELS}, (2, 1, 1)),
        ({"a": ["I10"]}, {"a": {"I10": np.float32(0.7)}}, {"threshold": 0.7}, (1, 0, 0)),
        (
            {"a": ["I10"]},
            pd.DataFrame({"id": ["a"], "E11.9": [0.5 - 1e-9], "I10": [0.5]}),
            {"threshold": 0.5},
            (1, 0, 0),
        ),
    ],
)
def test_lists_arrays_and_their_precision(gold, pred, options, counts):
    assert tuple(vars(score(gold, pred, **options).counts).values()) == counts


def test_a_spelling_that_gold_has_is_not_ambiguous():
    result = score({"a": "401.9 311 31.1"}, {"a": "311"})
    assert (result.counts.tp, notes(result).get("ambiguous_spelling")) == (1, None)


def test_a_matrix_of_scores_may_start_with_zeros_and_ones(monkeypatch):
    monkeypatch.setattr("stylecode.read.table.BLOCK_WIDTH", 1)
    pred = write("pred.csv", "id,E11.9,I10\na,1,0.5\nb,0,0.5\n")
    assert score({"a": ["E11.9"], "b": ["I10"]}, pred, top_k=1).sample.f1 == 1


@pytest.mark.parametrize(
    ("gold", "pred", "options", "message"),
    [
        ({"a": "I10"}, {"a": "I10"}, {"codes": ["Z23"]}, "No code in the inputs is on the"),
        ({"a": "0389"}, {"a": [389]}, {}, "pred: its codes are stored as numbers"),
        (np.eye(2), np.eye(2), {"by": "site"}, "arrays and lists have no column 'site'"),
        (np.eye(2), [{0}, {1}], {"ranked": True, "top_k": 1}, "a set has no order"),
    ],
)
def test_what_score_refuses(gold, pred, options, message):
    with refused(message):
        score(gold, pred, **options)


def test_one_array_is_not_several_coders():
    with refused("each coder's array or list as an argument of its own"):
        agree(np.eye(2))


def test_an_option_is_printed_as_it_is_typed():
    gold = write("gold.csv", "id,code\n1,I10\n")
    pred = write("pred.csv", "id,code,status\n1,I10,accepted\n1,Z23,rejected\n")
    assert "--where pred=status:VALUE," in refusal("score", gold, pred)


@pytest.mark.parametrize(
    ("source", "scale"),
    [
        ("score,year,n,site\n0.5,2026,100,A\n0.75,2026,300,B\n", "fractions"),
        ("Klinik,encounters,score\nA,100,50\nB,300,75\n", "percentages"),
        (pd.DataFrame({"name": ["A", "B"], "n": [100, 300], "score": [0.5, 0.75]}), "fractions"),
    ],
)
def test_a_table_of_scores(source, scale):
    entries, told = read_sets(write("t.csv", source) if isinstance(source, str) else source, "t")
    assert [(e.name, e.encounters, e.score) for e in entries] == [("A", 100, 0.5), ("B", 300, 0.75)]
    assert f"all scores read as {scale}" in told[-1].message


def test_a_test_set_may_be_named_as_a_column_is():
    entries, _ = read_sets(write("t.csv", "Site 1,100,0.5\nCorpus,300,0.75\n"), "t")
    assert [entry.name for entry in entries] == ["Site 1", "Corpus"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t.csv: it is empty"),
        ("name,n,score\nTotal,400,0.5\n", "it has a header and no rows"),
        ("name,n\nA,100\n", "it is no table of scores"),
        ("name,n,micro_f1\nA,100,0.5\n", "only sample scores pool by encounters"),
        ("name,n,score\nA,100,150\n", "'150' is no score from 0 to 1"),
    ],
)
def test_a_table_of_scores_that_is_refused(text, message):
    with refused(message):
        pool(write("t.csv", text))


def test_a_stored_result_that_was_edited_is_refused():
    stored = score({"a": "I10"}, {"a": "I10"}).to_dict()
    with refused("counts.tp is not as `score` wrote it"):
        pool({**stored, "counts": {**stored["counts"], "tp": -1}})
