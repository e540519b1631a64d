"""Clusters, groups and trends, through `score` and `compare`."""

import pytest
from conftest import refusal, run_json, said, write
from pytest import approx

from stylecode import InputError, compare, score
from stylecode.core import periods


def gold(rows, header):
    lines = (f"{i},{row},I10\n" for i, row in enumerate(rows))
    return write("gold.csv", f"encounter_id,{header},code\n" + "".join(lines))


def pred(right):
    return {str(i): "I10" if each else "Z23" for i, each in enumerate(right)}


def width(interval):
    return interval.high - interval.low


def test_the_patient_is_the_unit():
    visits = gold([700 + i // 5 for i in range(50)], "mrn"), pred(i // 5 % 2 for i in range(50))
    clustered, apart = score(*visits), score(*visits, cluster="none")
    assert (clustered.clusters.column, clustered.clusters.count, apart.clusters) == (
        "mrn",
        10,
        None,
    )
    assert "cluster:mrn" in clustered.signature
    patients = score(gold(range(10), "mrn"), pred(i % 2 for i in range(10)))
    assert patients.clusters is None
    assert vars(clustered.interval) == approx(vars(patients.interval))
    assert width(clustered.interval) > 1.8 * width(apart.interval)


def test_any_column_can_be_the_unit_and_blanks_stand_alone():
    result = score(gold(["N", "N", "", "", "S"], "site"), pred([1] * 5), cluster="site")
    assert result.clusters.count == 4


def test_a_lead_on_three_patients_is_no_clear_lead():
    truth = gold([700 + i // 10 for i in range(60)], "patient_id")
    systems = pred([1] * 60), pred(i < 30 for i in range(60))
    assert compare(truth, *systems).pairs[0].p_value == approx(2 / 2**3)
    assert compare(truth, *systems, cluster="none").pairs[0].significant


def test_several_columns_give_their_combinations():
    truth = gold(["S,Aug", "N,Aug", "S,Jul", "N,Jul", "N,Jul"], "site,month")
    result = score(truth, pred([1, 1, 0, 0, 1]), by="site,month")
    assert [(each.name, each.value) for each in result.groups] == [
        ("N / Jul", 0.5),
        ("N / Aug", 1),
        ("S / Jul", 0),
        ("S / Aug", 1),
    ]
    assert result.groups == score(truth, pred([1, 1, 0, 0, 1]), by=["site", "month"]).groups
    assert not result.groups_differ.significant


def test_a_trend_over_the_months_of_a_date():
    truth = gold([f"2026-{1 + i // 40:02}-{1 + i % 28:02}" for i in range(160)], "seen_on")
    falling = pred(i % 40 >= i // 40 * 10 for i in range(160))  # 100%, 75%, 50%, 25%
    result = score(truth, falling, by="seen_on:month")
    assert [each.name for each in result.groups] == ["2026-01", "2026-02", "2026-03", "2026-04"]
    assert result.groups_differ.significant
    assert result.groups_differ.trend.slope == approx(-0.25)
    paths = truth, write("falling.json", falling), write("steady.json", pred([1] * 160))
    text = said("compare", *paths, "--by", "seen_on:month")
    assert "falling: The groups by seen_on:month differ by more than chance" in text
    assert "falls by 25 points a month" in text
    assert "steady: The groups by seen_on:month show no clear difference" in text


def test_groups_follow_the_metric():
    truth = write("gold.csv", "id,site,codes\n1,N,I10;Z23\n2,N,I10\n3,S,I10\n")
    arguments = "score", truth, write("p.json", dict.fromkeys("123", "I10")), "--by", "site"
    (north, _) = run_json(*arguments, "--metric", "micro_recall")["groups"]
    assert (north["value"], north["f1"], north["micro_f1"]) == approx((2 / 3, 5 / 6, 4 / 5))
    assert "no sum over encounters" in refusal(*arguments, "--metric", "macro_f1")


def test_a_patient_is_never_the_name_of_a_group():
    paths = gold([7001234, 7001234, 7005678], "MRN"), write("p.json", pred([1, 0, 1]))
    result = run_json("score", *paths, "--by", "mrn")
    assert [each["value"] for each in result["groups"]] == [0.5, 1]
    assert "7001234" not in str(result)


@pytest.mark.parametrize(
    ("column", "values", "steps"),
    [
        ("when", ["2025-12", "2026-01", "2026-03"], [0, 1, 3]),
        ("when", ["Dec-25", "Jan-26", "Mar-26"], [0, 1, 3]),
        ("when", ["November", "December", "January"], [0, 1, 2]),
        ("when", ["2025 Q4", "2026 Q1", "2026 Q3"], [0, 1, 3]),
        ("when", ["Q4 2025", "Q1 2026"], [0, 1]),
        ("Month", ["9", "10", "12"], [0, 1, 3]),
        ("month", ["202512", "202601"], [0, 1]),
        ("year", ["2024", "2026"], [0, 2]),
    ],
)
def test_periods_in_the_order_of_the_calendar(column, values, steps):
    positions = periods.calendar(column, values).positions
    assert [each - positions[0] for each in positions] == steps


def test_numbers_and_names_are_no_periods():
    assert periods.calendar("site", ["1", "2"]) is periods.calendar("coder", ["May", "Bo"]) is None


def test_dates():
    assert periods.of_dates("d", ["3/14/2026", "4/1/2026", ""], "quarter") == [
        "2026-Q1",
        "2026-Q2",
        "",
    ]
    assert periods.of_dates("d", ["14.03.2026", "20260401"], "month") == ["2026-03", "2026-04"]
    with pytest.raises(InputError, match="day and month"):
        periods.of_dates("d", ["3/4/2026"], "month")
    with pytest.raises(InputError, match="not every value"):
        periods.of_dates("d", ["soon"], "month")
