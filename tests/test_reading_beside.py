"""What stands beside the codes: scores, places, units, modifiers, coders and patients."""

import math

import numpy as np
import pytest
from test_reading_rules import codings_in, counts, lines, long, read, sets_of

from stylecode import InputError
from stylecode.core.codes import System

pytestmark = pytest.mark.usefixtures("both_parsers")


def beside(source, what, role="pred", **options):
    (coding,) = codings_in(source, role, **options)
    values = getattr(coding, what)
    if values is None:
        return None
    return {(coding.ids[i], coding.codes[i]): value for i, value in enumerate(values.tolist())}


SCORES = {("1", "I10"): 0.9, ("1", "Z23"): 0.25, ("2", "I10"): 0.5}
BY_ID = {"1": {"I10": 0.9, "Z23": 0.25}, "2": {"I10": 0.5}}


@pytest.mark.parametrize(
    "source",
    [
        "id,code,score\n1,I10,0.9\n1,Z23,0.25\n2,I10,0.5\n",
        "id;code;confidence\n1;I10;90%\n1;Z23;0,25\n2;I10;50 %\n",
        "id,code,calibrated_score\n1,I10,0.9\n1,Z23,0.25\n2,I10,0.5\n",
        "id,code,Wert\n1,I10,0.9\n1,Z23,0.25\n2,I10,0.5\n",
        "id,code,label,prediction\n1,I10,1,0.9\n1,Z23,0,0.25\n2,I10,1,0.5\n",
        "id,code,rank,score\n1,I10,1,0.9\n1,Z23,2,0.25\n2,I10,1,0.5\n",
        "id,code1,score1,code2,score2\n1,I10,.9,Z23,.25\n2,I10,.5,,\n",
        'id,codes,scores\n1,I10;Z23,"[0.9, 0.25]"\n2,I10,[0.5]\n',
        BY_ID,
        {key: list(own.items()) for key, own in BY_ID.items()},
        {key: {c: {"score": s} for c, s in own.items()} for key, own in BY_ID.items()},
        lines(*({"id": k, "codes": [*v], "probs": [*v.values()]} for k, v in BY_ID.items())),
        [{"id": k, "codes": [{"code": c, "p": s} for c, s in v.items()]} for k, v in BY_ID.items()],
    ],
)
def test_scores_in_any_layout(source):
    assert beside(source, "score") == SCORES


def test_which_score():
    text = "id,code,score,p\n1,I10,-inf,0.1\n1,Z23,inf,0.8\n"
    with pytest.raises(InputError, match="'score' or 'p' could hold the score"):
        read(text)
    assert list(beside(text, "score", score_column="score").values()) == [-math.inf, math.inf]
    assert beside(text, "score", score_column="none") is None
    with pytest.raises(InputError, match="line 2: its lists of codes and of scores differ"):
        read("id,codes,scores\n1,I10;Z23;R05.9,0.9;0.1\n")


def test_order_and_ranks_are_scores_of_which_the_lowest_is_the_best():
    expected = {("1", "Z23"): 1, ("1", "I10"): 2, ("2", "I10"): 1}
    for text in (
        "1,Z23\n2,I10\n1,I10\n",
        "id,dx1,dx2\n2,I10,\n1,Z23,I10\n",
        "id,codes\n1,Z23 I10\n2,I10\n",
    ):
        assert beside(text, "score", ranked=True) == expected
        assert codings_in(text, ranked=True)[0].lowest_is_best
        assert beside(text, "score", "gold", ranked=True) is None
    text = "id,code,rank\n1,I10,2\n1,Z23,1\n2,I10,1\n"
    assert beside(text, "score") == expected
    assert codings_in(text)[0].lowest_is_best


def test_a_no_beside_a_code_is_not_assigned():
    text = "id,code,y_true,y_pred\n1,I10,1,0\n1,Z23,0,1\n2,I10,0,0\n"
    assert read(text, "gold") == {"1": ["I10"], "2": []}
    assert read(text) == {"1": ["Z23"], "2": []}
    assert list(beside(text, "score", threshold=0.5).values()) == [0, 1, 0]
    assert counts(codings_in("id,code,selected\n1,I10,yes\n1,Z23,no\n")[0]) == {"unassigned": 1}
    assert read("id,codes,label\n1,I10;Z23,0\n2,I10,1\n", "gold")["1"] == ["I10", "Z23"]


def test_a_humans_confidence_is_no_ranking():
    text = "id,code,confidence\n1,I10,0.4\n1,Z23,0\n"
    for role in ("gold", "second"):
        (coding,) = codings_in(text, role, threshold=0.5)
        assert (sets_of(coding), coding.score) == ({"1": ["I10"]}, None)
        assert counts(coding)["human_scores"] == 1
    assert beside(text.replace("confidence", "logit"), "score", "second")


def principals(text):
    places = beside(text, "position", "gold")
    return places and sorted(key for key, place in places.items() if place == 1)


@pytest.mark.parametrize(
    "text",
    [
        "id,dx2,dx1\n1,Z23,I10\n2,,R05.9\n",
        "id,dx_0,dx_1\n1,I10,Z23\n2,R05.9,\n",
        "id,Secondary Dx 1,Principal Dx\n1,Z23,I10\n2,,R05.9\n",
        "id,primary_dx,other_dx\n1,I10;E11.9,Z23;K59.00\n2,R05.9,\n",
        "id,cpt1,dx1,dx2\n1,99213,I10,Z23\n2,99214,R05.9,\n",
        "id,seq_num,code\n1,2,Z23\n1,1,I10\n2,1,R05.9\n",
        "id,seq,code\n1,1,Z23\n1,0,I10\n2,0,R05.9\n",
        "id,seq,code\n1,1,99213\n1,3,Z23\n1,2,I10\n2,1,R05.9\n",
        "id,code,is_primary\n1,Z23,N\n1,I10,Y\n2,R05.9,Y\n",
        "id,code,dx_type\n1,Z23,secondary\n1,I10,principal\n2,R05.9,principal\n",
        "id,dx1,dx2\n1,I10,Z23\n1,I10,\n2,R05.9,\n3,I10,\n3,Z23,\n",
    ],
)
def test_the_principal_where_it_is_stated(text):
    assert principals(text) == [("1", "I10"), ("2", "R05.9")]


@pytest.mark.parametrize("text", [long(), "id,codes\n1,I10;Z23\n", long(position=[14, 90, 33])])
def test_order_states_no_principal(text):
    assert principals(text) is None


def test_charge_lines():
    text = (
        "id,dx1,cpt,mod1,mod2,qty,void_date\n1,I10,99215,25,,1,May\n1,I10,99215,25,,-1,May\n"
        "1,M17.11,20610,RT,59,1,\n1,M17.11,J3301,,,4,\n"
    )
    (coding,) = codings_in(text)
    assert sets_of(coding) == {"1": ["20610-59-RT", "J3301", "M17.11"]}
    assert counts(coding) == {"voided_codes": 2}
    units = beside(text, "units")
    assert (units["1", "J3301"], math.isnan(units["1", "M17.11"])) == (4, True)
    stated = beside(text, "stated")
    assert (stated["1", "J3301"], stated["1", "M17.11"]) == (System.OTHER, System.ICD10)
    assert "diagnoses ('dx1') and procedures ('cpt')" in coding.side_by_side
    assert not codings_in(text, code_column="dx1,cpt")[0].side_by_side


def test_numbered_companions_go_with_their_column():
    text = "id,cpt1,cpt1_mod,units1,cpt2,cpt2_mod,units2\n1,99213,25,1,20610,,2\n"
    assert beside(text, "units") == {("1", "99213-25"): 1, ("1", "20610"): 2}
    text = "id,ICD_PRCDR_CD1,HCPCS_CD,HCPCS_1ST_MDFR_CD\n1,0SRC0J9,99213,25\n"
    assert read(text) == {"1": ["0SRC0J9", "99213-25"]}
    text = "id,dx1,dx_version1,dx2,dx_version2\n1,V700,9,V700X,0\n"
    assert list(beside(text, "stated").values()) == [System.ICD9, System.ICD10]


def test_a_system_is_stated_by_a_name_or_by_values():
    assert list(beside("id,icd9_code\n1,4019\n", "stated").values()) == [System.ICD9]
    text = "id,Art,code\n1,CPT,99213\n1,ICD-10,I10\n2,CPT,99213\n2,ICD-10,I10\n"
    assert list(beside(text, "stated").values())[:2] == [System.OTHER, System.ICD10]
    text = "id," + ",".join(f"ICD{i}" for i in range(1, 11)) + "\n1," + ",".join(["I10"] * 10)
    assert beside(text, "stated") is None


def by_coder(source, **options):
    return {c.input.role: sets_of(c) for c in codings_in(source, "a", True, **options)}


@pytest.mark.parametrize(
    "source",
    [
        "id,coder,code\n1,A,I10\n1,B,Z23\n2,A,\n",
        "id,team,run,code\n1,N,A,I10\n1,N,B,Z23\n2,S,A,\n",
        "id,A,B\n1,I10,Z23\n2,none,\n",
        lines(
            {"id": 1, "coder": "A", "codes": ["I10"]},
            {"id": 1, "coder": "B", "codes": ["Z23"]},
            {"id": 2, "coder": "A", "codes": []},
            {"id": 2, "coder": "B", "codes": None},
        ),
        {"1": {"A": ["I10"], "B": ["Z23"]}, "2": {"A": [], "B": None}},
    ],
)
def test_several_coders(source):
    assert by_coder(source) == {"A": {"1": ["I10"], "2": []}, "B": {"1": ["Z23"]}}


def test_columns_for_each_coder():
    found = by_coder("id,coder1_dx1,coder1_dx2,coder2_dx1,coder2_dx2\n1,I10,Z23,I10,\n")
    assert list(found.values()) == [{"1": ["I10", "Z23"]}, {"1": ["I10"]}]
    assert list(by_coder("item,rater A,rater B\n1,cat,dog\n")) == ["rater A", "rater B"]
    assert list(by_coder(long())) == ["a"]
    with pytest.raises(InputError, match="line 3: the row has no coder"):
        by_coder("id,coder,code\n1,A,I10\n1,,Z23\n1,B,Z23\n")
    with pytest.raises(InputError, match="'seed' gives"):
        by_coder("id,coder,seed,code\n1,A,1,I10\n1,A,2,Z23\n1,B,1,Z23\n")


def test_attributes_and_the_patient():
    text = long(MRN=[7005678, 7005678, 7001234], site=["N", "", "S"], day=[1, 2, 1])
    (coding,) = codings_in(text, "gold", attributes=["Site"])
    found = {name: each.expanded().to_pylist() for name, each in coding.attributes.items()}
    assert found == {"Site": ["N", "S"], "MRN": ["7005678", "7001234"]}
    assert (coding.patient, coding.places) == ("MRN", None)
    with pytest.raises(InputError, match="line 3: its encounter has a second 'day'"):
        codings_in(text, attributes=["day"])
    with pytest.raises(InputError, match=r"no column 'ward'.*`cluster`"):
        codings_in(text, attributes=["ward"], cluster="ward")


@pytest.mark.parametrize("name", ["MRN", "patient_id", "Patient Name", "name"])
def test_a_patient_is_found_by_line(name):
    (coding,) = codings_in(f"Export\n{name},code\n7,I10\n7,Z23\nTotal,2\n\n8,I10\n")
    assert coding.places(np.array([1, 0])) == ["line 7", "line 3"]
