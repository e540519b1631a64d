from collections.abc import Iterable, Iterator

from stylecode.analysis.describe import PER_ENCOUNTER, Description, Difference, Measure
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid
from stylecode.render.views.wording import p_value

_NAMES = {
    PER_ENCOUNTER: "codes per encounter",
    "symptom": "symptom codes",
    "status": "status and history codes",
    "external_cause": "external causes",
    "unspecified": "unspecified codes",
    "non_billable": "codes that are not billable",
}
_LABELS = {
    PER_ENCOUNTER: "Codes per encounter",
    "symptom": "Symptom (R) %",
    "status": "Status and history (Z) %",
    "external_cause": "External cause (V to Y) %",
    "unspecified": "Unspecified %",
    "non_billable": "Not billable %",
}
_SIDE_BY_SIDE = 3  # more codings than this get a row each


def view(result: Description) -> Iterator[Block]:
    clear = [each for each in result.differences if each.significant]
    yield _finding(result, clear)
    yield _side_by_side(result) if len(result.codings) <= _SIDE_BY_SIDE else _row_each(result)
    if clear:
        rows = map(_difference, sorted(clear, key=lambda each: (not each.habit, each.p_value)))
        yield grid(["Beyond chance", "More in", "Than in", "By", "", ""], rows, "lllrll", limit=6)
    yield f"Shares are of ICD diagnosis codes.{_edition(result)}"


def _finding(result: Description, clear: list[Difference]) -> str:
    if len(result.codings) == 1:
        (only,) = result.codings
        each = only.measures[PER_ENCOUNTER].value
        return f"{only.name} gives {each or 0:.2f} codes per encounter, over {only.encounters:,}."
    if not clear:
        return "No difference between the codings is beyond chance. That does not show them alike."
    sentences = []
    if habits := _named(each for each in clear if each.habit):
        sentences.append(f"On the same encounters, the codings differ in habit: {habits}.")
    shown = {each.measure for each in clear if each.habit}
    if others := _named(each for each in clear if each.measure not in shown):
        sentences.append(
            f"{'Some also' if habits else 'The codings'} differ in {others}, but that may be case "
            "mix: it is not shown on encounters that both coded."
        )
    return " ".join(sentences)


def _named(differences: Iterable[Difference]) -> str:
    found = {each.measure for each in differences}
    return ", ".join(name for key, name in _NAMES.items() if key in found)


def _number(key: str, value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if key == PER_ENCOUNTER else percent(value)


def _cell(key: str, measure: Measure) -> str:
    if measure.value is None:
        return "-"
    low, high = (_number(key, end) for end in (measure.interval.low, measure.interval.high))
    return f"{_number(key, measure.value)} ({low} to {high})"


def _side_by_side(result: Description) -> Block:
    rows = ([t, *(_cell(k, c.measures[k]) for c in result.codings)] for k, t in _LABELS.items())
    sizes = ["Encounters", *(each.encounters for each in result.codings)]
    by = f", by {result.clusters.column}" if result.clusters else ""
    return grid([f"With 95% intervals{by}", *(c.name for c in result.codings)], [sizes, *rows])


def _row_each(result: Description) -> Block:
    header = ["Codes: each", "Symptom: (R) %", "Status: (Z) %", "External: cause %"]
    header += ["Unspecified: %", "Not: billable %"]
    rows = (
        [c.name, c.encounters, *(_number(key, c.measures[key].value) for key in _LABELS)]
        for c in result.codings
    )
    return grid(["", "Encounters", *header], rows, limit=12)


def _difference(each: Difference) -> list[str]:
    gap = (each.shared_difference or 0) if each.habit else each.difference
    return [
        _LABELS[each.measure],
        *((each.a, each.b) if gap > 0 else (each.b, each.a)),
        _number(each.measure, abs(gap)),
        p_value((each.shared_p_value or 0) if each.habit else each.p_value),
        f"habit, on {each.shared:,} shared" if each.habit else "may be case mix",
    ]


def _edition(result: Description) -> str:
    if result.edition is None:
        return ""
    text = f" Unspecified and billable go by {result.edition}."
    lacking = [each for each in result.codings if each.not_in_edition]
    if not lacking:
        return text
    count = sum(each.not_in_edition for each in lacking)
    whose = f", from {lacking[0].name}" if len(lacking) == 1 else ""
    return (
        f"{text} Not billable includes {counted(count, 'code')} not in "
        f"{result.edition_title}{whose}. For another year's codes, give --code-table FILE."
    )
