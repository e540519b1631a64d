from collections.abc import Iterator

from stylecode.analysis.agree import Agreement
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, share, span
from stylecode.render.views.ceiling import BOUNDS


def view(result: Agreement) -> Iterator[Block]:
    yield (
        f"{len(result.coders)} coders agree on {share(result.jaccard)} of codes (mean Jaccard), "
        f"over {counted(result.encounters, 'encounter')}."
    )
    labels = {
        "jaccard": "Mean Jaccard",
        "pooled_jaccard": "Pooled Jaccard",
        "f1": "Mean F1",
        "ceiling": "F1 ceiling",
        "identical_share": f"Identical encounters ({result.identical:,})",
        "disjoint_share": f"With no code in common ({result.disjoint:,})",
    }
    yield grid(
        ["", "%", "95% interval"],
        (
            [t, percent(getattr(result, key)), span(result.intervals[key])]
            for key, t in labels.items()
        ),
    )
    yield BOUNDS
    alpha = (
        "undefined, as all sets are the same" if result.alpha is None else f"{result.alpha:z.3f}"
    )
    distance = "MASI" if result.distance == "masi" else "Jaccard"
    sampled = ", sampled" if result.alpha_sampled else ""
    yield f"Krippendorff's alpha ({distance} distance{sampled}): {alpha}."
    if len(result.coders) > 2:
        cells = {
            frozenset((p.a, p.b)): f"{percent(p.jaccard)} ({p.encounters:,})"
            for p in result.pairs
            if p.encounters
        }
        yield grid(
            ["Jaccard (encounters)", *result.coders],
            (
                [a, *(cells.get(frozenset((a, b)), "-") for b in result.coders)]
                for a in result.coders
            ),
        )
    if result.most_disputed:
        rows = ((each.code, each.disputed, each.agreed) for each in result.most_disputed)
        yield grid(["Most disputed", "One coder of a pair", "Both"], rows)
