from collections import Counter
from collections.abc import Iterator

from stylecode.render.document import Block, Heading, grid
from stylecode.tables.verify import Claim, Verification


def _figure(claim: Claim, value: float | None, digits: int = 2) -> str:
    if value is None:
        return "unknown"
    return f"{value:,}" if claim.unit == "count" else f"{100 * value:z.{digits}f}"


def view(result: Verification) -> Iterator[Block]:
    if result.title:
        yield Heading(result.title)
    count = Counter(claim.status for claim in result.claims)
    yield (
        f"Of {len(result.claims)} claims, {count['holds']} hold, {count['fails']} fail and "
        f"{count['known_discrepancy']} are known discrepancies."
    )
    yield grid(
        ["Claim", "Stated", "Computed", "Rounding allows", "Status"],
        (
            [
                claim.name,
                _figure(claim, claim.expected, 1),
                _figure(claim, claim.computed),
                f"{_figure(claim, claim.low)} to {_figure(claim, claim.high)}"
                * (claim.low != claim.high),
                claim.status,
            ]
            for claim in result.claims
        ),
        "lrrrl",
    )
    yield from (f"{claim.name}: {claim.remark}" for claim in result.claims if claim.remark)
    if result.caption:
        yield result.caption
