"""What is said about encounters that an input lacks, or has beyond gold's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylecode import InputError
from stylecode.align.coverage import cover
from stylecode.core import arrays
from stylecode.core.column import Column
from stylecode.core.result import Input
from stylecode.read.request import Coding


def coding(role, ids, private=True):
    none = np.zeros(0, np.int32)
    return Coding(
        Input(role, f"{role}.csv", "mrn", ("code",), len(ids)),
        Column(arrays.texts(ids), none),
        Column(arrays.texts([]), none),
        places=(lambda at: [f"line {i + 2}" for i in at]) if private else None,
    )


def said(codings, scope="gold", listed=None, strict=False, shared=False):
    try:
        found = cover(codings, scope, listed and arrays.texts(listed), strict, shared)
    except InputError as error:
        return error.message
    return " ".join(note.message for note in found.notes)


PATIENTS = ["7741", "007741", "7752.txt", "Roe, Jane", "roe", "\u738b\u82b3", "\u0667\u0667"]
IDS = st.lists(st.sampled_from(PATIENTS), min_size=1, unique=True)


@settings(max_examples=300)
@given(
    st.lists(IDS, min_size=2, max_size=3),
    st.sets(st.integers(0, 1), min_size=1),
    st.sampled_from(["gold", "overlap", "own"]),
    st.none() | IDS,
    st.booleans(),
    st.booleans(),
)
def test_ids_that_name_patients_reach_no_message(ids, private, scope, listed, strict, shared):
    roles = ["gold", "pred", "second"]
    codings = [coding(roles[i], own, i in private) for i, own in enumerate(ids)]
    text = said(codings, scope, listed, strict, shared).lower()
    assert not any(part in text for part in ("77", "roe", "jane", "\u738b", "\u0667"))


def test_lines_stand_for_patients():
    text = said([coding("gold", list("abcdef")), coding("pred", list("az"))])
    assert "pred.csv lacks 5 encounters (line 3, line 4, line 5, ... of gold.csv)" in text
    assert "pred.csv has 1 encounter outside gold (line 3)" in text


@pytest.mark.parametrize(
    ("private", "examples"),
    [(True, ["form '00####.aaa'", "form 'A####'"]), (False, ["'007741.txt'", "'P7741'"])],
)
def test_ids_that_match_nowhere_are_described(private, examples):
    text = said([coding("gold", ["P7741"], private), coding("pred", ["007741.txt"], False)])
    assert all(example in text for example in examples)
