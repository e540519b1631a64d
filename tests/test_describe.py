import pytest
from conftest import run_json, said, write
from pytest import approx

from stylecode import describe

PLAIN = {str(i): ["I10"] for i in range(30)}


def test_kinds_are_counted():
    coding = {"1": "R05.9 Z23 W19.XXXA E11", "2": "I10 99213"}
    measures = describe(coding).codings[0].measures
    assert {name: (each.count, each.of) for name, each in measures.items()} == {
        "codes_per_encounter": (6, 2),
        "symptom": (1, 5),
        "status": (1, 5),
        "external_cause": (1, 5),
        "unspecified": (2, 5),
        "non_billable": (1, 5),
    }


def found(result, finding="significant"):
    return {each.measure for each in result.differences if getattr(each, finding)}


def test_a_difference_on_the_same_encounters_is_a_habit():
    files = write("a.json", PLAIN), write("b.json", {key: ["I10", "Z23"] for key in PLAIN})
    assert found(describe(*files), "habit") == {"codes_per_encounter", "status"}
    assert "differ in habit: codes per encounter, status" in said("describe", *files)


@pytest.mark.parametrize("shared", [{}, PLAIN], ids=["apart", "alike where they overlap"])
def test_a_difference_elsewhere_may_be_case_mix(shared):
    injuries = {f"x{i}": ["W19.XXXA"] for i in range(40)}
    files = write("a.json", PLAIN), write("b.json", shared | injuries)
    assert "external_cause" in found(describe(*files))
    assert not found(describe(*files), "habit")
    text = said("describe", *files)
    assert "may be case mix" in text
    assert "habit" not in text


def test_a_small_sample_is_no_difference():
    large = {f"x{i}": ["Z23" if i % 20 == 0 else "I10"] for i in range(1000)}
    assert not found(describe(dict(list(PLAIN.items())[:12]), large))


def test_the_correction_covers_every_pair_and_measure():
    """Eight gaps of one sign have p = 2/256. Two codings make 6 tests, and three make 18."""
    more = {key: ["I10", "I11.0"] if int(key) < 8 else own for key, own in PLAIN.items()}
    assert describe(PLAIN, more).differences[0].p_value == approx(6 * 2 / 256)
    assert describe(PLAIN, more, PLAIN).differences[0].p_value == approx(18 * 2 / 256)


def test_the_patient_is_the_unit():
    def table(name, codes):
        rows = "".join(f"e{i},p{i % 3},{codes}\n" for i in range(30))
        return write(name, "encounter_id,patient_id,codes\n" + rows)

    files = table("a.csv", "I10"), table("b.csv", "I10;Z23")
    assert run_json("describe", *files)["clusters"] == {"column": "patient_id", "count": 3}
    assert not found(describe(*files))
    assert found(describe(*files, cluster="none"))


def test_one_file_with_a_coder_column():
    table = write("all.csv", "id,coder,code\n1,A,I10\n1,B,I10\n1,B,Z23\n2,B,I10\n")
    assert [
        (each.name, each.encounters, each.measures["codes_per_encounter"].value)
        for each in describe(table).codings
    ] == [("A", 1, 1), ("B", 2, 1.5)]


def test_codes_per_encounter_has_an_interval_past_one():
    coding = {str(i): ["I10", "Z23", "R05.9"][: 2 + i % 2] for i in range(100)}
    interval = describe(coding).codings[0].measures["codes_per_encounter"].interval
    assert 2.3 < interval.low < 2.5 < interval.high < 2.7


def test_a_code_of_another_year_is_not_called_invalid():
    coding = write("a.json", {"1": "I10 Z99.77 E11"})
    assert describe(coding).codings[0].not_in_edition == 1
    text = said("describe", coding)
    assert "1 code not in the April 2026 edition of ICD-10-CM, from a." in text
    assert "invalid" not in text
    table = write(
        "own.csv", "code,description\nI10,Hypertension\nZ99.77,Unspecified aid\nE11,Diabetes\n"
    )
    result = run_json("describe", coding, "--code-table", table)
    measures = result["codings"][0]["measures"]
    assert (measures["non_billable"]["count"], measures["unspecified"]["count"]) == (0, 1)
    assert result["edition"] == "own.csv"
