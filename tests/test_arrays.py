import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylecode.core import arrays
from stylecode.core.codes import Systems
from stylecode.core.codesets import CodeSets


@pytest.mark.parametrize("size", [0, 1, 255, 256, 257, 5000])
@pytest.mark.parametrize("disorder", [0, 20, 700, 10**6])
def test_sorting_in_any_order(size, disorder):
    jitter = np.random.default_rng(size).integers(-disorder, disorder + 1, size)
    keys = np.arange(size) + jitter
    expected = sorted(keys.tolist())
    arrays.sort(keys)
    assert keys.tolist() == expected


TEXTS = st.lists(st.text("A09.\u00e9", max_size=6), max_size=6)


@given(TEXTS, st.integers(0, 2))
def test_work_on_bytes_agrees_with_python(values, skipped):
    column, values = arrays.texts(values)[skipped:], values[skipped:]
    assert arrays.sizes(column).tolist() == [len(value.encode()) for value in values]
    lower = arrays.translated(column, bytes.maketrans(b"A", b"a"))
    assert lower.to_pylist() == [value.replace("A", "a") for value in values]
    once = np.array([value.count(".") == 1 for value in values], bool)
    bare = [v.replace(".", "") if chosen else v for v, chosen in zip(values, once, strict=True)]
    assert arrays.without(column, ".", once).to_pylist() == bare
    nines = arrays.by_outline(column, lambda outline: outline.count("9"), kept=3)
    assert nines.tolist() == [value.encode()[:3].count(b"9") for value in values]


@pytest.mark.parametrize("scale", [1, 2**59])
@given(keys=st.lists(st.integers(-2, 5)))
def test_sorting_with_the_order(scale, keys):
    keys = [key * scale for key in keys]
    in_order, order = arrays.sorted_with_order(np.array(keys, np.int64))
    assert in_order.tolist() == sorted(keys)
    assert order.tolist() == sorted(range(len(keys)), key=keys.__getitem__)


@given(
    st.lists(st.tuples(st.integers(-1, 3), st.integers(1, 4), st.sampled_from([1, 2.5, np.nan])))
)
def test_repeats_keep_the_best_score_the_first_position_and_all_their_units(entries):
    keys, number, units = np.array(entries).reshape(-1, 3).T
    seen, codes = np.ones(1, bool), list("ABCD")
    beside = number, number == 1, units
    sets = CodeSets(
        "a", arrays.texts(["1"]), codes, Systems(), keys.astype(int), seen, ~seen, *beside
    )
    sets = sets.in_order()
    own = [[e for e in entries if e[0] == key] for key in sets.keys]
    assert sets.keys.tolist() == sorted({entry[0] for entry in entries} - {-1})
    assert sets.score.tolist() == [max(entry[1] for entry in each) for each in own]
    assert sets.principal.tolist() == [min(entry[1] for entry in each) == 1 for each in own]
    stated = [sum(entry[2] for entry in each if entry[2] > 0) or np.nan for each in own]
    np.testing.assert_array_equal(sets.units, stated)


def test_searching_by_merging_equals_numpys_search():
    rng = np.random.default_rng(0)
    for kind, least, most in ((np.int32, 0, 2**31 - 1), (np.int64, 0, 900), (np.int32, -9, 900)):
        ordered, keys = np.sort(rng.integers(least, most, (2, 1000), kind))
        for asked in (keys, keys[::-1]):
            assert (arrays.search(ordered, asked) == np.searchsorted(ordered, asked)).all()
