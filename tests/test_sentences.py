"""What the text says agrees with the figures beside it, and fits a terminal."""

from conftest import AUDIT, A, B, X, Y, notes, refusal, run, said, write
from pytest import approx

from stylecode import compare, describe, explain, plan, score, split
from stylecode.render.formats import formatted

IDS = [f"v{i:02}" for i in range(40)]


def each(*codes, ids=IDS):
    return {i: list(codes) for i in ids}


def text(result):
    return " ".join(formatted(result).split())


def sheet(verdicts, ids=IDS, more=""):
    rows = "".join(f"{i},{code},{word}\n" for i in ids for code, word in verdicts.items())
    return write("audit.csv", f"encounter_id,code,verdict\n{rows}{more}")


def test_a_lead_whose_interval_holds_zero_is_not_called_beyond_chance():
    gold = each("I10", "E11.9", "R05.9", "J45.909", ids=IDS[:8])
    result = compare(gold, gold, each("I10", "E11.9", "R05.9", ids=IDS[:8]), names=["a", "b"])
    (pair,) = result.pairs
    assert pair.p_value == approx(2 / 2**8)
    assert pair.interval.low < 0
    assert text(result).startswith("a is probably ahead of b, by 14 points")
    assert "probably better" in text(result)
    assert "beyond chance" not in text(result)


def test_no_clear_difference_quotes_the_pair_that_is_unclear():
    """The leader beats b in every encounter by a little, and c in a few by a lot."""
    ids = [str(i) for i in range(200)]
    codes = [f"A{n:02}" for n in range(50)]
    gold = each(*codes, ids=ids)
    b, c = each(*codes[1:], ids=ids), gold | each("I10", ids=ids[:4])
    result = compare(gold, gold, b, c, names=["a", "b", "c"])
    assert "between a and c: the lead over c is 2.0 points" in text(result)


def test_a_reversal_names_the_team_and_says_if_it_could_be_chance():
    gold = each("I10") | each("I10", "R05.9", ids=IDS[:20])
    other = each("I10", "Z79.4", ids=IDS[:1])
    b = each("I10") | other
    result = compare(
        gold, write("a.json", gold), write("b.json", b), second=write("north.json", other)
    )
    assert "with north as gold, b is ahead by 50.0 points, which could be chance" in text(result)
    assert "depends on the gold" in text(result)


def test_the_score_on_answered_encounters_is_named_beside_another_headline():
    gold, pred = each("I10", "E11.9"), each("I10", ids=IDS[:20])
    assert "for, it scores sample F1 66.7" in text(score(gold, pred, metric="exact_match"))
    assert "for, it scores 66.7" in text(score(gold, pred))


def test_a_team_that_the_audit_did_not_judge_is_no_yardstick():
    gold, audit = each("I10"), sheet({"I10": "required"})
    result = score(gold, gold, second=each("I10", "Z79.4"), audit=audit)
    assert (result.audited.humans, result.metric.gap) == (None, None)
    assert notes(result)["unjudged_team"] == 40
    result = score(gold, gold, second=[each("I10", "Z79.4"), each("I10")], audit=audit)
    assert (result.audited.humans.coders, result.audited.humans.f1) == (1, 1)


def test_compare_with_an_audit_keeps_audited_figures_apart_from_golds():
    gold, audit = each("I10", "R05.9"), sheet({"I10": "required", "R05.9": "wrong"}, IDS[:20])
    some = each("I10", ids=IDS[10:])
    result = text(compare(gold, each("I10", "Z79.4"), some, audit=audit, names=["new", "some"]))
    assert "no verdict on some codes of new, so the order may change" in result
    assert "On the 10 that it has predictions for, it scores 100.0" in result
    assert "The next figures are against gold" in result


def test_a_row_added_at_the_end_is_required_even_if_a_later_system_has_its_code():
    gold, pred = each("I10"), each("I10") | {"v00": ["I10", "E11.9"]}
    audited = score(gold, pred, audit=sheet({"I10": "required"}, more="v00,E11.9,\n")).audited
    assert (audited.sample.f1, audited.unjudged) == (1, 0)


def test_a_blank_row_of_a_system_stays_unjudged_in_a_sheet_sorted_by_code():
    rows = "a,I10,required\nb,I10,required\na,R05.9,optional\nb,R05.9,optional\na,Z79.4,\n"
    audit, gold = (
        write("audit.csv", f"encounter_id,code,verdict\n{rows}"),
        each("I10", "R05.9", ids="ab"),
    )
    assert score(gold, each("I10", "Z79.4", ids="a"), audit=audit).audited.unjudged == 1


def test_an_audited_encounter_that_a_code_list_empties_is_not_called_unaudited():
    gold = {"a": ["I10"], "b": ["E11.9"], "c": ["I10"]}
    audit = write("audit.csv", "encounter_id,code,verdict\na,I10,yes\nb,E11.9,yes\n")
    assert notes(score(gold, gold, audit=audit, codes=["I10"]))["not_audited"] == 1


def test_the_groups_encounters_add_up_to_the_headlines():
    rows = "a,N,I10,1\nb,N,I10,0\nc,S,I10,1\n"
    gold = write("gold.csv", f"id,site,code,principal\n{rows}")
    result = score(gold, gold, metric="principal", by="site")
    assert ([g.encounters for g in result.groups], result.metric.encounters) == ([1, 1], 2)


def test_a_sample_with_a_systems_codes_is_told_from_a_damaged_sheet():
    a = write("a.json", each("I10"))
    audit = sheet({"I10": "required", "R05.9": "optional", "Z79.4": "wrong"}, IDS[:5])
    b = write("b.json", each("I10") | each("I10", "R05.9", ids=IDS[1:]))
    assert "it has 5 of the 40 encounters" in refusal("split", a, b, "--audit", audit)
    assert "on 5 audited encounters" in said("split", a, b, "--audit", audit, "--sampled")


def test_a_lone_either_is_no_open_decision():
    result = split(
        each("I10", "K59.00"), each("I10"), audit=sheet({"I10": "req", "K59.00": "either"})
    )
    assert (result.decisions, result.parts.error) == ((), 1)


def test_split_and_explain_name_their_clusters():
    rows = "".join(f"{i},p{n // 4},I10\n" for n, i in enumerate(IDS))
    gold, other = write("gold.csv", f"encounter_id,patient_id,code\n{rows}"), each("I10", "R05.9")
    audit = sheet({"I10": "required", "R05.9": "optional"})
    for result in (split(gold, other, audit=audit), explain(gold, other, audit=audit)):
        assert result.to_dict()["clusters"] == {"column": "patient_id", "count": 10}
        assert "same patient_id count as one" in text(result)


def test_a_habit_is_not_also_called_case_mix():
    many, elsewhere = each("I10", "E11.9", "J45.20"), [f"w{i}" for i in range(40)]
    result = describe(each("I10"), many, each("I10", "E11.9", "J45.20", ids=elsewhere))
    assert {d.habit for d in result.differences if d.significant} == {True, False}
    headline = formatted(result).split("\n\n")[0]
    assert "habit" in headline
    assert "case mix" not in headline


def test_a_plan_from_a_small_pilot_says_that_it_errs_high():
    assert "far fewer may do" in text(plan(each("I10"), each("I10"), within=5))


def test_many_coders_long_comments_and_many_vendors_fit_the_width():
    coders = [write(f"coder_{n}.json", each("I10", f"K59.0{n % 2}", "99213")) for n in range(6)]
    comment = "Not in the assessment. " * 5
    verdicts = {
        "I10": f"required,{comment}",
        "K59.00": "either,",
        "K59.01": "either,",
        "99213": "yes,",
    }
    audit = sheet(verdicts)
    audit.write_text(audit.read_text().replace("verdict", "verdict,comment"))
    for arguments in (
        ["split", *coders, "--audit", audit],
        ["explain", *coders[:2], "--audit", audit, "--encounter", "v00"],
        ["compare", *coders[:5], "--second", coders[5]],
    ):
        lines = run(*arguments).stdout.split("\nstylecode:")[0].splitlines()
        assert max(map(len, lines)) <= 100


def test_a_table_with_long_names_fits_the_screen():
    names = [f"--name={'a long name ' * 3}{i}" for i in range(2)]
    lines = run("compare", A, X, Y, *names).stdout.splitlines()
    assert max(len(line) for line in lines if "over" in line or "Verdict" in line) <= 100


def test_the_guideline_takes_descriptions_from_a_code_table():
    table = write("table.csv", "code,description\nR55,Our own words\n")
    assert "Our own words" in said("split", A, B, "--audit", AUDIT, "--code-table", table)
