"""Matrices, arrays and parallel lists: against scikit-learn, and against the same in long form."""

import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import notes, write
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.metrics import label_ranking_average_precision_score, roc_auc_score
from test_rankings import CODES, SCORES, candidates, ranks_of

import stylecode
from stylecode import InputError
from stylecode.align.load import against_gold
from stylecode.core import ranking as core
from stylecode.core.arrays import texts
from stylecode.core.settings import Settings
from stylecode.read.arrays import Numbering
from stylecode.read.request import Request

TRUE = np.array([[1, 0, 1], [0, 1, 0]])
PROBABLE = np.array([[0.9, 0.8, 0.7], [0.1, 0.6, 0.2]], np.float32)
LABELS = ["I10", "E11.9", "Z23"]


def study_of(gold, pred, labels=None, **settings):
    return against_gold(gold, [pred], (), Settings(**settings), labels=labels, uncut=True)


def sets_of(*given, **settings):
    study = study_of(*given, **settings)
    return [list(sets.to_dict().values()) for sets in (study.gold, *study.systems.values())]


def auc(truth, scores):
    """scikit-learn refuses infinite scores, so they become the lowest and highest finite ones."""
    return roc_auc_score(truth, np.clip(scores, -9, 9)) if 0 < truth.sum() < len(truth) else None


@st.composite
def matrices(draw):
    shape = draw(st.integers(1, 9)), draw(st.integers(1, len(CODES)))
    scores = draw(arrays(draw(st.sampled_from(["f2", "f4", "f8"])), shape, elements=SCORES))
    scores[0, 0] = 0.25  # a matrix of nothing but 0 is a set
    labels = draw(st.permutations(CODES))[: shape[1]]
    truth = draw(arrays(bool, shape))
    return truth, np.asarray(scores, order=draw(st.sampled_from("CF"))), labels


@given(matrices(), st.sampled_from([7, 1 << 21]))
def test_auc_is_that_of_scikit_learn(case, cells):
    truth, scores, labels = case
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(core, "CELLS", cells)
        found = ranks_of(study_of(truth, scores, labels)).summary()
    by_code = [each for each in map(auc, truth.T, scores.T) if each is not None]
    assert found.auc_micro == pytest.approx(auc(truth.ravel(), scores.ravel()))
    assert found.auc_macro == (pytest.approx(np.mean(by_code)) if by_code else None)
    assert found.auc_codes == len(by_code)


def test_without_ties_map_is_the_label_ranking_average_precision():
    rng = np.random.default_rng(0)
    truth, scores = rng.random((300, 200)) < 0.05, rng.normal(size=(300, 200))
    truth[:, 0] = True
    expected = label_ranking_average_precision_score(truth, scores)
    assert ranks_of(study_of(truth, scores)).average_precision.value == pytest.approx(expected)


def test_constant_scores_have_an_auc_of_a_half_and_rank_by_column():
    truth = np.eye(12)[[1, 10]]
    found = ranks_of(study_of(truth, np.full((2, 12), 0.3)))
    assert (found.auc_micro, found.auc_macro) == (0.5, 0.5)
    assert found.average_precision.top.tolist() == [1 / 2, 1 / 11]


def with_ids(scores, labels, ids, by_column=False):
    """A matrix as the reader gives a file's: with ids, and perhaps in several blocks."""
    [request] = Numbering(labels).of([Request(scores, "pred")])
    coding = request.source
    matrix = np.array_split(scores, 3, axis=1) if by_column else coding.matrix
    return replace(coding, ids=replace(coding.ids, values=texts(ids)), matrix=matrix)


@given(matrices(), st.data())
def test_a_matrix_gives_what_its_cells_give_as_candidates(case, data):
    truth, scores, labels = case
    draw, ids = data.draw, [f"e{i}" for i in range(len(truth))]
    gold = {key: [*np.array(labels)[row], "K21.9"] for key, row in zip(ids, truth, strict=True)}
    own = draw(st.permutations(["e0", *draw(st.permutations([*ids[1:], "x", "y"]))][: len(ids)]))
    settings = {
        "level": draw(st.sampled_from(["code", "category"])),
        "codes": draw(st.sampled_from([None, ["K21.9", labels[0], *CODES[::2]]])),
        "encounters": draw(st.sampled_from([None, ids[::2]])),
        "threshold": draw(st.sampled_from([None, 0.5])),
        "top_k": draw(st.sampled_from([1, 3])),
    }
    rows = {key: dict(zip(labels, row, strict=True)) for key, row in zip(own, scores, strict=True)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(core, "CELLS", draw(st.sampled_from([7, 1 << 21])))
        matrix = study_of(gold, with_ids(scores, labels, own, draw(st.booleans())), **settings)
        long = study_of(gold, candidates(rows), **settings)
        ours, theirs = ranks_of(matrix), ranks_of(long)
        assert ours.average_precision.top == pytest.approx(theirs.average_precision.top)
        assert ours.auc_micro == pytest.approx(auc(*cells_of(long)))
    assert matrix.systems["pred"].to_dict() == long.systems["pred"].to_dict()
    assert ours.summary().outside_matrix == len(matrix)


def cells_of(study):
    """Truth and scores of the codes that have candidates. A skipped encounter scores lowest."""
    sets = study.rankings["pred"].sets
    truth = np.zeros((len(study), len(sets.codes)), bool)
    scores = np.full(truth.shape, -np.inf)
    truth[study.gold.encounter, study.gold.code] = True
    scores[sets.encounter, sets.code] = sets.score
    return truth[:, sets.frequencies > 0].ravel(), scores[:, sets.frequencies > 0].ravel()


def test_a_skipped_encounter_has_the_lowest_scores():
    gold = {"a": ["I10"], "b": ["Z23"], "c": ["I10"]}
    pred = with_ids(np.array([[0.9, 0.1], [0.2, 0.8]]), ["I10", "Z23"], ["a", "b"])
    found = ranks_of(study_of(gold, pred))
    assert found.auc_macro == (1 / 2 + 1) / 2
    assert found.auc_micro == pytest.approx((3 + 3 + 0.5) / 9)


def test_two_labels_for_one_code_take_the_better_score():
    study = study_of([["E11.9"]], np.array([[0.1, 0.5, 0.9]]), ["E11.9", "I10", "e119"], top_k=1)
    assert study.systems["pred"].to_dict() == {"0": ["E11.9"]}
    assert notes(study.basis)["merged_columns"] == 1


def test_no_encounter_lends_its_version_to_the_whole_matrix():
    gold = write("gold.csv", "id,code,icd_version\na,4019,9\nb,E8342,10\nb,I10,10\n")
    pred = with_ids(np.array([[0.9, 0.2, 0.1], [0.1, 0.9, 0.8]]), ["4019", "E8342", "I10"], "ab")
    study = study_of(gold, pred, threshold=0.5)
    assert study.systems["pred"].to_dict() == study.gold.to_dict()


def test_a_gold_code_outside_the_matrix_is_missed_but_in_auc():
    found = ranks_of(study_of([["I10", "K21.9"], ["E11.9"]], PROBABLE, LABELS))
    assert found.average_precision.top.tolist() == [0.5, 1]
    assert found.auc_micro == (4 + 2) / 8
    assert notes(found) == {"outside_matrix": 1}


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_a_threshold_keeps_a_score_typed_as_that_number(kind):
    for value in (0.1, 0.3, 0.7, 0.9):
        scores = np.array([[value, np.nextafter(kind(value), kind(0))]], kind)
        assert sets_of([["A"]], scores, ["A", "B"], threshold=value)[1] == [["A"]]


class Tensor:
    """Stands in for a torch tensor that has a gradient, and a type that numpy lacks."""

    def __init__(self, values, dtype="torch.bfloat16", requires_grad=True):
        self.values, self.dtype, self.requires_grad = values, dtype, requires_grad

    def detach(self):
        return Tensor(self.values, self.dtype, False)

    def float(self):
        return Tensor(self.values, "torch.float32", self.requires_grad)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad or self.dtype == "torch.bfloat16":
            raise TypeError
        return self.values


@pytest.mark.parametrize(
    "gold",
    [
        TRUE,
        TRUE.astype(bool),
        TRUE.astype(np.float32),
        TRUE.tolist(),
        list(TRUE),
        sparse.csr_matrix(TRUE),
        sparse.coo_array(TRUE),
        Tensor(TRUE),
        [["I10", "z23"], ["E11.9"]],
        [{"I10", "Z23"}, {"E11.9"}],
        [[0, 2], [1]],
        pd.Series([["I10", "Z23"], ["E11.9"]]),
    ],
)
@pytest.mark.parametrize(
    "pred",
    [
        PROBABLE,
        PROBABLE.tolist(),
        sparse.csc_array(PROBABLE),
        Tensor(PROBABLE),
        [dict(zip(LABELS, row, strict=True)) for row in PROBABLE.tolist()],
    ],
)
def test_every_kind_of_array_gives_the_same(gold, pred):
    found = sets_of(gold, pred, LABELS, threshold=0.75)
    assert found == [[["I10", "Z23"], ["E11.9"]], [["E11.9", "I10"], []]]


def test_a_system_of_0_and_1_is_a_set():
    for pred in (TRUE, TRUE.astype(float), sparse.csr_array(TRUE)):
        study = study_of(TRUE, pred, LABELS)
        assert not study.rankings
        assert study.systems["pred"].to_dict() == {"0": ["I10", "Z23"], "1": ["E11.9"]}


@pytest.mark.parametrize(
    "labels",
    [
        ["LABEL_0", "heart failure", "a,b"],
        np.array(["LABEL_0", "heart failure", "a,b"]),
        {2: "a,b", 0: "LABEL_0", 1: "heart failure"},
        {"a,b": 2, "LABEL_0": 0, "heart failure": 1},
    ],
)
def test_labels_are_any_texts(labels):
    assert sets_of(TRUE, TRUE, labels)[0] == [["A,B", "LABEL_0"], ["HEART FAILURE"]]


@pytest.mark.parametrize(
    "rows",
    [
        [["I10", "E11.9"], ["J06.9", "R05.9"]],
        [["4019", "25000"], ["4280", "5849"]],
        [["99213", "I10"], ["I10", "Z23"]],
        [["CAT", "DOG"], ["COW", "HEN"]],
        [["I10"], []],
        [("I10", "E11.9"), ("J06.9",)],
    ],
)
def test_a_list_of_code_lists_keeps_its_first_codes(rows):
    assert sets_of(rows, iter(rows)) == [[sorted(row) for row in rows]] * 2


@pytest.mark.parametrize(
    "rows",
    [
        [("1001", ["I10"]), ("1002", ["Z23"])],
        [("1001", "I10"), ("1002", "Z23")],
        [(1001, "I10"), (1002, "Z23")],
        [[1001, "I10"], [1002, "Z23"]],
        [["id", "code"], ["1001", "I10"], ["1002", "Z23"]],
        [{"id": "1001", "codes": ["I10"]}, {"id": "1002", "codes": ["Z23"]}],
    ],
)
def test_rows_with_ids_keep_them(rows):
    assert study_of(rows, rows).gold.to_dict() == {"1001": ["I10"], "1002": ["Z23"]}


def test_the_order_of_a_list_can_be_its_ranking():
    study = study_of(TRUE, [["Z23", "E11.9", "I10"], ["I10", "E11.9"]], LABELS, ranked=True)
    assert ranks_of(study).average_precision.top == pytest.approx([(1 + 2 / 3) / 2, 1 / 2])


@pytest.mark.parametrize(
    ("gold", "pred", "labels", "message"),
    [
        (TRUE, PROBABLE[:1], LABELS, "gold has 2 rows, and pred has 1"),
        ([["I10"], ["Z23"]], [["I10"]], None, "gold has 2 rows, and pred has 1"),
        (TRUE, PROBABLE[:, :2], None, "gold has 3 columns, and pred has 2"),
        (TRUE, PROBABLE, LABELS[:2], "gold has 3 columns, and labels has 2"),
        (TRUE, np.where(TRUE, 0.5, np.nan), LABELS, "row 0: it has NaN for 'E11.9'"),
        (TRUE, sparse.csr_array([[0, 0, 0], [0, 0, np.nan]]), LABELS, "row 1: it has NaN for 'Z23"),
        (TRUE, np.ma.masked_less(PROBABLE, 0.2), LABELS, "row 1: it has NaN for 'I10'"),
        (PROBABLE, TRUE, LABELS, "gold: it has numbers other than 0 and 1"),
        (TRUE[0], PROBABLE[0], LABELS, r"shape \(3,\)"),
        (TRUE, [[0.5, 0.1, 0.2], [0.5]], LABELS, "rows differ in length"),
        ({"1": ["I10"], "2": []}, PROBABLE, LABELS, "an array has no ids"),
        ([["I10"], ["Z23"]], PROBABLE, None, "labels="),
        ([[0, 3], [1]], PROBABLE, LABELS, "nor the number of a column"),
        (TRUE, PROBABLE, set(LABELS), "labels must be a list"),
        (TRUE, PROBABLE, ["I10", None, "Z23"], "no code for column 1"),
        ({"a": ["I10"]}, {"a": ["I10"]}, LABELS, "these inputs have ids"),
        ([("P001", "I10")], [("P001", "Z23")], None, "could be an id or a code"),
        ([["1001", "I10"]], [["1001", "Z23"]], None, "could be an id or a code"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(gold, pred, labels, message):
    with pytest.raises(InputError, match=message):
        study_of(gold, pred, labels)


def test_a_level_needs_labels():
    with pytest.raises(InputError, match="labels="):
        study_of(TRUE, PROBABLE, level="category")


def test_the_matrix_is_neither_copied_nor_changed(monkeypatch):
    monkeypatch.setattr(core, "CELLS", 1 << 14)
    rng = np.random.default_rng(0)
    scores = rng.random((4000, 1000))
    scores.flags.writeable = False
    labels = [f"A{i // 10:02}.{i % 10}" for i in range(1000)]
    truth = rng.random(scores.shape) < 0.002
    tracemalloc.start()
    study = study_of(truth, scores, labels, level="category", codes=labels[5:], top_k=3)
    ranks_of(study).summary()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scores.nbytes / 3


@pytest.mark.parametrize("kind", ["feather", "parquet", "csv"])
def test_a_trainers_file_gives_what_its_arrays_give(kind):
    rng = np.random.default_rng(0)
    labels = np.array([f"A{i // 10:02}.{i % 10}" for i in rng.permutation(300)])
    truth, scores = rng.random((30, 300)) < 0.03, rng.random((30, 300), np.float32).round(1)
    frame = pd.DataFrame(scores, columns=labels)
    frame["target"] = [labels[row].tolist() for row in truth]
    frame["_id"] = rng.permutation(30) + 100_000
    getattr(frame, f"to_{kind}")(path := f"test.{kind}")
    for settings in ({"threshold": 0.7}, {"top_k": 8, "level": "category"}):
        ours = stylecode.score(path, path, **settings)
        theirs = stylecode.score(truth, scores, labels=labels, **settings)
        assert (ours.ranking, ours.counts) == (theirs.ranking, theirs.counts)
    assert list(study_of(path, path).systems) == ["test"]
    assert stylecode.score(path, path).ranking.auc_micro == pytest.approx(
        roc_auc_score(truth.ravel(), scores.ravel())
    )


def test_ranked_arrays_of_whole_numbers_list_columns():
    best_first = np.argsort(-PROBABLE)
    whole = stylecode.score(TRUE, best_first, ranked=True).ranking
    assert whole.map == pytest.approx(((1 + 2 / 3) / 2 + 1) / 2)
    assert stylecode.score(TRUE, best_first[:, :2], ranked=True).ranking.map == (1 / 2 + 1) / 2


def test_labels_that_lost_their_dots_are_not_merged():
    with pytest.raises(InputError, match="'4019' for two columns"):
        stylecode.score(TRUE, PROBABLE, labels=["4019", "4280", "4019"])


@pytest.mark.parametrize("constant", [0.0, 1.0])
def test_a_saturated_model_still_has_scores(constant):
    result = stylecode.score(TRUE, np.full(TRUE.shape, constant), threshold=0.5)
    assert (result.ranking.auc_micro, result.micro.recall) == (0.5, constant)


def test_hard_predictions_are_not_cut_as_logits():
    result = stylecode.compare(TRUE, PROBABLE - 0.65, TRUE * 1.0, threshold=0, names=["a", "b"])
    assert (result.systems[0].name, result.systems[0].f1) == ("b", 1)


def test_frames_without_ids_pair_by_position():
    gold, pred = (pd.DataFrame(each, columns=LABELS) for each in (TRUE, PROBABLE))
    for given_, labels in (
        ((gold, pred), None),
        ((gold, PROBABLE), None),
        ((pd.DataFrame(TRUE), pd.DataFrame(PROBABLE)), LABELS),
    ):
        assert sets_of(*given_, labels, threshold=0.75) == [
            [["I10", "Z23"], ["E11.9"]],
            [["E11.9", "I10"], []],
        ]
    with pytest.raises(InputError, match="pred: its columns are not those of the other inputs"):
        stylecode.score(gold, pred[LABELS[::-1]])


def test_a_column_of_lists_stands_beside_an_array():
    lists = [["I10", "Z23"], ["E11.9"]]
    for column in (pd.Series(lists, index=[7, 3]), pa.array(lists), pa.chunked_array([lists])):
        assert sets_of(column, PROBABLE, LABELS, top_k=1) == [lists, [["I10"], ["E11.9"]]]


def test_a_threshold_may_be_an_array_without_dimensions():
    assert stylecode.score(TRUE, PROBABLE, threshold=np.array(0.75, np.float32)).counts.tp == 1


def test_several_outputs_of_a_model_are_named_as_the_cause():
    with pytest.raises(InputError, match="pred: it holds several arrays"):
        stylecode.score(TRUE, (PROBABLE, PROBABLE))


def test_a_sparse_tensor_of_logits_has_no_score_of_0_where_it_stores_none():
    cells = SimpleNamespace(
        values=lambda: [2.0, -1.0], indices=lambda: [[0, 1], [0, 1]], shape=TRUE.shape
    )
    tensor = Tensor(None, "torch.float32")
    tensor.layout, tensor.detach = "torch.sparse_csr", lambda: tensor
    tensor.to_sparse_coo = lambda: SimpleNamespace(coalesce=lambda: cells)
    assert sets_of(TRUE, tensor, LABELS, threshold=0)[1] == [["I10"], []]
