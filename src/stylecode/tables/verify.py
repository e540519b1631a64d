"""Recompute a source's claims from its other figures, within the rounding of those."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from stylecode.analysis.ceiling import ceiling_of, gap_closed
from stylecode.analysis.split import error_share, two_way
from stylecode.core.result import Result, Row, flat
from stylecode.tables import schema
from stylecode.tables.cells import Figures
from stylecode.tables.rounding import Bounded, difference, exact, monotone, printed, rising
from stylecode.tables.schema import Operation

_FORMULAS: dict[str, Callable[..., float | None]] = {
    "ceiling": ceiling_of,
    "error_share": error_share,
    "style_share": lambda before, after: two_way(before, after).style_share,
    "gap_closed": gap_closed,
    "difference": lambda a, b: a - b,
    "abs": abs,
}
_FOLDS: dict[str, Callable[[list[float]], float]] = {"sum": sum, "min": min, "max": max}


@dataclass(frozen=True)
class Claim:
    name: str
    expected: float | None
    computed: float | None
    low: float | None  # what the rounding of the inputs allows
    high: float | None
    unit: Literal["score", "count"]
    status: Literal["holds", "fails", "known_discrepancy"]
    remark: str


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    title: str
    caption: str
    claims: tuple[Claim, ...]
    failures: int

    def rows(self) -> list[Row]:
        return list(map(flat, self.claims))


def verify(config: str | os.PathLike[str]) -> Verification:
    """Check the claims in a YAML config: a path, or the bundled "claims"."""
    loaded, paths = schema.load(config)
    figures = Figures(loaded, paths)
    if not loaded.claims:
        raise figures.error("claims", "there are none to verify.")
    claims = tuple(_judge(figures, f"claims[{i}]", claim) for i, claim in enumerate(loaded.claims))
    failures = sum(claim.status == "fails" for claim in claims)
    result = Verification(
        title=loaded.title, caption=loaded.caption, claims=claims, failures=failures
    )
    return result.based_on(figures.account())


def _judge(figures: Figures, key: str, claim: schema.Claim) -> Claim:
    remark = ""
    if claim.cell and claim.expected is None and claim.computed is None:
        figures.check(f"{key}.cell", claim.cell)
        figure, expected = figures.at(f"{key}.cell", claim.cell)
        computed = figure.amount if figure and figure.origin != "reported" else None
        expected = expected or (figure.amount if figure and not computed else None)
        if figure and len(spread := claim.cell.spread or ()) > len(figure.covers) > 0:
            remark = f"Over the known cells only: {len(figure.covers)} of {len(spread)}."
    elif claim.cell is None and claim.expected is not None and claim.computed is not None:
        expected = _evaluate(figures, f"{key}.expected", claim.expected)
        computed = _evaluate(figures, f"{key}.computed", claim.computed)
    else:
        raise figures.error(key, "give either 'cell', or both 'expected' and 'computed'.")
    status: Literal["holds", "fails", "known_discrepancy"] = "fails"
    is_count = expected is not None and isinstance(expected.value, int)
    known = claim.known_discrepancy
    if expected is None or computed is None:
        remark = "A figure that it needs is unknown."
    elif expected.meets(computed):
        status = "holds"
    elif known and difference(computed, expected).meets(printed(known.by, not is_count)):
        status, remark = "known_discrepancy", known.remark
    return Claim(
        name=claim.name,
        expected=expected.value if expected else None,
        computed=computed.value if computed else None,
        low=computed.low if computed else None,
        high=computed.high if computed else None,
        unit="count" if is_count else "score",
        status=status,
        remark=remark,
    )


def _evaluate(figures: Figures, key: str, expression: str | Operation) -> Bounded | None:
    config = figures.config
    if isinstance(expression, str):
        figures.require(key, expression, [*config.figures, *config.counts])
        if expression in config.counts:
            return exact(config.counts[expression])
        text = config.figures[expression]
        return printed(text, "%" in text or float(text) > 1)
    given = {name: value for name, value in expression if value}
    if len(given) != 1:
        raise figures.error(key, f"give one of: {', '.join(Operation.model_fields)}.")
    ((name, operands),) = given.items()
    key = f"{key}.{name}"
    if expression.cell:
        figures.check(key, expression.cell)
        figure, _ = figures.at(key, expression.cell)
        return figure.amount if figure else None
    if expression.encounters:
        figures.require(key, expression.encounters, [*config.sets, *config.scopes])
        size = figures.size(expression.encounters)
        return None if size is None else exact(size)
    operands = operands if isinstance(operands, list | tuple) else [operands]
    parts = [part for operand in operands if (part := _evaluate(figures, key, operand))]
    if len(parts) < len(operands):
        return None
    return rising(_FOLDS[name], parts) if name in _FOLDS else monotone(_FORMULAS[name], parts)
