from collections.abc import Iterator

from stylecode.analysis.agree import Agreement, Coder, Pair
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, share, span, with_interval
from stylecode.render.views.wording import p_value

_SHOWN = 5
_OR_ERROR = "That may be style, or a repeated error: only an audit can tell."
_NO_PROOF = "That is no evidence that there is none, above all on few encounters."


def view(result: Agreement) -> Iterator[Block]:
    yield (
        f"{len(result.coders)} coders agree on {share(result.jaccard)} of codes (mean Jaccard), "
        f"over {counted(result.encounters, 'encounter')}."
    )
    if result.by_coder:
        yield f"{_standing_out(result.by_coder)} {_systematic_pairs(result.pairs)}"
        yield from _figures(result)
        yield from _coders(result)
    else:
        yield _systematic(result.pairs[0])
        yield from _figures(result)
        yield from _disputes(result)


def _systematic(pair: Pair) -> str:
    p = p_value(pair.systematic.p_value or 0)
    if pair.systematic.significant:
        return f"They seem to differ systematically, the same way each time ({p}). {_OR_ERROR}"
    if pair.jaccard == 1:
        return "They gave the same codes throughout."
    return f"No systematic difference shows, beyond chance and careless slips ({p}). {_NO_PROOF}"


def _systematic_pairs(pairs: tuple[Pair, ...]) -> str:
    found = [f"{pair.a} and {pair.b}" for pair in pairs if pair.systematic.significant]
    if not found:
        return f"No pair shows a systematic difference. {_NO_PROOF}"
    tested = counted(sum(pair.encounters > 0 for pair in pairs), "pair")
    named = "; ".join(found[:3]) + ("; and more" if len(found) > 3 else "")
    return f"The difference is systematic in {len(found):,} of {tested}: {named}. {_OR_ERROR}"


def _standing_out(coders: tuple[Coder, ...]) -> str:
    found = [coder for coder in coders if coder.stands_out]
    if not found:
        tested = any(coder.p_value is not None for coder in coders)
        return "No coder stands out beyond chance." if tested else ""
    text = (
        f"Agreeing less than the others do, beyond chance: {', '.join(c.name for c in found)}. "
        "That does not say who is right."
    )
    if all(coder.same_encounters for coder in found):
        return text
    return f"{text} The coders took turns, so it may also be case mix."


def _figures(result: Agreement) -> Iterator[Block]:
    labels = {
        "jaccard": "Mean Jaccard",
        "pooled_jaccard": "Pooled Jaccard",
        "f1": "Mean F1",
        "identical_share": f"Identical encounters ({result.identical:,})",
        "disjoint_share": f"With no code in common ({result.disjoint:,})",
    }
    rows = ([t, percent(getattr(result, k)), span(result.intervals[k])] for k, t in labels.items())
    by = f", by {result.clusters.column}" if result.clusters else ""
    yield grid(["", "%", f"95% interval{by}"], rows)
    alpha = (
        "undefined, as all sets are the same" if result.alpha is None else f"{result.alpha:z.3f}"
    )
    distance = "MASI" if result.distance == "masi" else "Jaccard"
    sampled = ", sampled" if result.alpha_sampled else ""
    text = f"Krippendorff's alpha ({distance} distance{sampled}): {alpha}."
    if not result.by_coder:  # it would not bound the figures of single coders and pairs
        text += (
            f" The ceiling on these coders' mean F1 is {percent(result.ceiling)}"
            f"{with_interval(result.intervals['ceiling'])}. It bounds neither micro F1 nor a model."
        )
    yield text


def _disputes(result: Agreement) -> Iterator[Block]:
    pair = result.pairs[0]
    if pair.systematic.significant:
        rows = ((c.code, c.only_a, c.only_b, c.both) for c in pair.systematic.codes[:_SHOWN])
        yield grid(["Most one-sided", f"Only {pair.a}", f"Only {pair.b}", "Both"], rows)
    elif result.most_disputed:
        disputed = ((c.code, c.disputed, c.agreed) for c in result.most_disputed[:_SHOWN])
        yield grid(["Most disputed", "One coder", "Both"], disputed)


def _coders(result: Agreement) -> Iterator[Block]:
    rows = (
        (
            coder.name + " *" * coder.stands_out,
            coder.encounters,
            f"{percent(coder.jaccard)} ({span(coder.interval)})" if coder.encounters else "",
            " ".join(coder.gives_more),
            " ".join(coder.gives_less),
        )
        for coder in sorted(result.by_coder, key=lambda c: (not c.stands_out, c.jaccard or 0))
    )
    header = ["Coder", "Encounters", "Jaccard with the rest", "Gives more", "Gives less"]
    yield grid(header, rows, "lrrll", limit=12)
    star = "* stands out. " * any(coder.stands_out for coder in result.by_coder)
    yield f"{star}The codes given more and less are counted, not tested: some will be chance."
    pairs = (
        (f"{p.a} and {p.b}", p.encounters, percent(p.jaccard), _is_systematic(p))
        for p in sorted(result.pairs, key=lambda p: (not p.systematic.significant, p.jaccard or 0))
        if p.encounters
    )
    yield grid(["Pair", "Encounters", "Jaccard", "Systematic?"], pairs, "lrrl", limit=3)


def _is_systematic(pair: Pair) -> str:
    test = pair.systematic
    return f"{'yes' if test.significant else 'not shown'} ({p_value(test.p_value or 0)})"
