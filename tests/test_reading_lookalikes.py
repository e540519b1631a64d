"""Inputs that look like one thing and are another, each beside its ordinary twin. All made up."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from conftest import refusal, run_json, write
from test_reading_rules import SETS, codings_in, lines, long, read, sets_of

from stylecode import InputError, score


def way_through(text, option, gold=None):
    """The counts after the option that the refusal prints."""
    path = write("pred.csv", text)
    arguments = "score", path if gold is None else write("gold.json", gold), path
    found = re.search(rf"{option} \S+?(?=[,.]? |\.$)", refusal(*arguments))[0]
    return lambda **words: run_json(
        *arguments, *shlex.split(re.sub("NAME|VALUE", lambda m: words[m[0]], found))
    )["counts"]


def test_the_row_numbers_of_pandas_are_no_ids():
    frame = pd.DataFrame([("b", "Z23"), ("a", "I10"), ("a", "E11.9")])
    for own in frame, frame[::-1]:
        assert read(own.to_csv()) == {"a": ["E11.9", "I10"], "b": ["Z23"]}
    lists = pd.DataFrame([("E11.9", "I10"), ("Z23", "J06.9")])
    assert read(lists.to_csv()) == {"0": ["E11.9", "I10"], "1": ["J06.9", "Z23"]}


@pytest.mark.parametrize(
    ("text", "key", "code"),
    [
        ("0,a,I10\n1,b,I10\n", "a", "I10"),
        (",0,1\n4,a,I10\n9,b,I10\n", "a", "I10"),
        (",0,1\n0,1001,4019\n1,1002,4019\n", "1001", "4019"),
    ],
)
def test_what_may_be_row_numbers_is_a_stop(text, key, code):
    counts = way_through(text, "--id-column", {key: [code]})(NAME="2")
    assert (counts["tp"], counts["fp"], counts["fn"]) == (1, 0, 0)


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_json_of_a_frame_without_names_is_a_stop(orient):
    with pytest.raises(InputError, match="numbers for names"):
        read(pd.DataFrame([("a", "I10"), ("b", "Z23")]).to_json(orient=orient))


def test_remarks_may_share_a_name():
    frame = pd.DataFrame([[1, "I10", "Well", "Home"]], columns=["id", "code", "text", "text"])
    assert read(frame) == {"1": ["I10"]}


def test_float32_scores_in_an_array_keep_their_value():
    pred = [{"id": "a", "codes": ["I10", "Z23"], "scores": np.array([0.7, 0.1], "f")}]
    counts = score({"a": ["I10"]}, pred, threshold=0.7).counts
    assert (counts.tp, counts.fp) == (1, 0)


def seen_by_last(records):
    return sets_of(codings_in(records, "a", by_coder=True)[-1])


@pytest.mark.parametrize("codes", [["Z23"], ["I10", "Z23"]])
def test_a_null_is_not_an_empty_list_of_objects(codes):
    own = [{"code": code} for code in codes]
    second = {1: own, 2: [], 3: None}
    by_column = [{"id": k, "coder_1": own, "coder_2": v} for k, v in second.items()]
    by_row = [{"id": k, "coder": "x", "codes": own} for k in second]
    by_row += [{"id": k, "coder": "y", "codes": v} for k, v in second.items()]
    assert seen_by_last(by_column) == seen_by_last(by_row) == {"1": codes, "2": []}


@pytest.mark.parametrize("code", ["I10", ["I10"], [{"code": "I10"}]])
def test_a_coders_blank_is_not_seen_whatever_else_the_records_hold(code):
    first = {"id": 1, "coder_1": code, "coder_2": code, "notes": [{"text": "a"}, {"text": "b"}]}
    assert seen_by_last([first, {"id": 2, "coder_1": code, "coder_2": ""}]) == {"1": ["I10"]}


def test_a_coders_blank_in_a_listed_object_is_not_seen():
    second = {1: "I10", 2: ""}
    records = [{"id": k, "lines": [{"coder_1": "I10", "coder_2": v}]} for k, v in second.items()]
    assert seen_by_last(records) == {"1": ["I10"]}


def twice(name, first, second):
    rows = [f"{key},{code},{first}" for key, codes in SETS.items() for code in codes]
    return "\n".join([f"id,code,{name}", *rows, f"1001,I10,{second}", f"1002,Z23,{second}"])


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("approach_name", "rag", "plain"),
        ("reviewer_group", "east", "west"),
        ("config_path", "a.yml", "b.yml"),
        ("run_date", "2026-01-01", "2026-02-01"),
        ("generated_at", "2026-01-01T10:00", "2026-01-01T11:00"),
        ("comment", "accepted", "rejected"),
        ("summary", "yes", "no"),
        ("text", "ok", "rejected"),
        ("billable", "Y", "N"),
    ],
)
def test_runs_and_verdicts_under_a_harmless_name_are_a_stop(name, first, second):
    counts = way_through(twice(name, first, second), "--where", SETS)(VALUE=first)
    assert (counts["tp"], counts["fp"], counts["fn"]) == (3, 0, 0)


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("service_date", "2026-01-01", "2026-02-01"),
        ("provider_name", "east", "west"),
        ("note_name", "Admission", "Discharge"),
        ("comment", "rejected", "ask the doctor"),
    ],
)
def test_other_names_and_dates_are_not(name, first, second):
    assert read(twice(name, first, second)) == {**SETS, "1002": ["J06.9", "Z23"]}


CONTAINERS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "parquet": lambda frame: write("a.parquet", frame.to_parquet()),
    "frame": lambda frame: frame,
    "records": lambda frame: frame.to_dict("records"),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_whole_column_of_codes_is_no_comment(kind):
    def beside(*texts):
        codes = ["E11.9;I10", "J06.9"]
        return CONTAINERS[kind](pd.DataFrame({"id": [*SETS], "codes": codes, "text": texts}))

    with pytest.raises(InputError, match="'codes' or 'text' could hold the codes"):
        read(beside("Z23;I10", "R05.1"))
    assert read(beside("Z23;I10", "Seen for a cough")) == SETS


@pytest.mark.parametrize(
    "text",
    [
        "id,site,code\n1,a,I10\n2,a,Z23\n3,a,I10\n4,a,I10\n1,b,J06.9\n2,b,E11.9",
        "id,hospital_id,code\n1,a,I10\n1,b,J06.9\n2,a,Z23\n2,b,E11.9\n3,a,I10\n4,b,I10\n5,a,I10"
        "\n5,b,I10",
    ],
)
def test_sites_that_number_their_own_encounters_are_a_stop(text):
    name = text.split(",")[1]
    with pytest.raises(InputError, match="one id covers several sites"):
        read(text)
    assert read(text, id_column=f"id,{name}")["1/b"] == ["J06.9"]


@pytest.mark.parametrize(
    "text",
    [
        "id,hospital,code\n1,a,I10\n1,b,Z23\n2,a,I10\n3,b,I10\n4,a,I10",
        "id,site,code\n1,knee,I10\n1,hip,Z23\n2,knee,I10\n2,hip,Z23",
        "id,mrn,hospital,code\n1,7,a,I10\n1,7,b,Z23",
    ],
)
def test_a_transfer_is_one_encounter(text):
    assert read(text)["1"] == ["I10", "Z23"]


def test_a_second_column_of_cpt_codes_is_told_from_other_numbers():
    def beside(name, *numbers):
        return read("id,cpt,{}\n1,27447,{}\n2,99213,{}\n".format(name, *numbers))

    with pytest.raises(InputError, match="'cpt' or 'ours' could hold the codes"):
        beside("ours", 27130, 47562)
    for other in [
        ("ours", 27130, 4756),
        ("ours", 27100, 47550),
        ("ours", 27130, 27131),
        ("invoice_no", 27130, 47562),
    ]:
        assert beside(*other) == {"1": ["27447"], "2": ["99213"]}


@pytest.mark.parametrize(("key", "other"), [("hip", "knee pain"), ("Left Hip", "Left Knee Pain")])
def test_an_id_of_more_words_is_no_remark(key, other):
    text = f"id,code\n{other},\n{key},I10\nPrinted by the office,\nTotal,\n"
    assert read(text) == {key: ["I10"], other: []}


def test_what_may_be_a_total_or_an_encounter_is_a_stop():
    with pytest.raises(InputError, match="line 3: the row may be a total"):
        read("id,code\nLeft hip,I10\nTotal knee,\n")


NAMES = ["Made Up", "Up, Made", "up, made", "MADE UP", "Made B. de Up", "Made Ward", "Éva Made"]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_shown_neither_as_a_key_nor_as_an_id(name):
    gold = write("g.json", SETS)
    record = {"id": 1001, name: "E11.9", "other": "J06.9", "ours": "R05.1"}
    for text in lines(record), lines(record, record):
        assert "made" not in refusal("score", gold, write("p.jsonl", text)).lower()
    for pred in write("p.json", {**SETS, name: []}), write("p.csv", f'{long()}"{name}",I10\n'):
        notes = str(run_json("score", gold, pred)["notes"])
        assert "made" not in notes.lower()
        assert re.search("record 3|line 5", notes)


def test_lettered_slots_are_one_coding_and_lettered_coders_are_not():
    slots = "id,Dx A,Dx B,Dx C\n1001,I10,E11.9,\n1002,J06.9,,\n"
    (coding,) = codings_in(slots, "a", by_coder=True)
    assert sets_of(coding) == read(slots) == SETS
    assert [coding.codes[i] for i in np.flatnonzero(coding.position == 1)] == ["I10", "J06.9"]
    assert len(codings_in("id,dx_a,dx_b,dx_c\n1,I10,I10,Z23\n", "a", by_coder=True)) == 3


@pytest.mark.parametrize("name", ["dx_name", "icd10_name", "description", "Diagnosis Name 1"])
def test_a_description_may_start_with_another_code(name):
    assert read(long(**{name: ["E11.65 Diabetes", "I11.9 - Heart", "Cold"]})) == SETS


@pytest.mark.parametrize("name", ["visits", "n_words", "los_hours"])
def test_a_count_may_look_like_a_code_of_the_file(name):
    assert read(f"id,code,{name}\n1,486,311\n2,311,486\n") == {"1": ["486"], "2": ["311"]}


def test_options_may_be_for_the_audit():
    gold, pred = write("g.json", {"1": ["I10"]}), write("p.json", {"1": ["I10", "Z23"]})
    audit = write(
        "a.csv", "id,code,verdict,final,wave\n1,I10,yes,no,a\n1,Z23,yes,,a\n1,Z23,no,,b\n"
    )
    options = "--where", "audit=wave:a", "--ignore-column", "audit=final"
    result = run_json("score", gold, pred, "--audit", audit, *options)
    assert result["audited"]["sample"]["f1"] == 1
    assert "no audit" not in str(result["notes"])
    assert "no audit" in str(run_json("score", gold, pred, *options)["notes"])
    assert "not one of the inputs" in refusal("score", gold, pred, "--top-k", "audit=1")


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("id,code,vote\n1,I10,+1\n1,Z23,-1\n", "vote"),
        ("id,code,experiencer\n1,I10,patient\n1,C50.9,family\n", "experiencer"),
        ("patient,start,code\n7,2026-01-01,I10\n7,2026-03-01,Z23\n", "start"),
        ("id,codes,pred_top_5_at\n1,I10,Z23\n", "pred_top_5_at"),
    ],
)
def test_more_columns_that_could_change_the_answer(content, column):
    assert column in refusal("score", write("gold.csv", content), write("pred.csv", content))


def test_offsets_are_no_visits_and_a_numbered_csn_is_an_id():
    offsets = write("a.csv", "patient,start,code\n7,104,I10\n7,250,Z23\n")
    visits = write("b.csv", "account_no,csn2,code\n7,1,I10\n7,2,Z23\n")
    assert [run_json("score", each, each)["encounters"] for each in (offsets, visits)] == [1, 2]
