"""The figure at a cell's address: measured from files, reported by a source, or derived.

Measured and reported figures come from different notes, so a gain never takes one from the other,
and a pool mixes them only when neither covers its sets alone.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, TypeVar

from stylecode import progress
from stylecode.bundled import CONFIGS
from stylecode.core.result import Input, Note, Result, settings_of
from stylecode.core.settings import mismatch
from stylecode.errors import InputError
from stylecode.tables.figure import Address, Figure, derived
from stylecode.tables.rounding import Bounded, difference, printed, rising
from stylecode.tables.schema import SAMPLE_F1, Config, Selector

if TYPE_CHECKING:
    from stylecode.measures.measure import Measure

_T = TypeVar("_T")
_Layer = Callable[[Address], Figure | None]


def _leaves(tree: dict[str, dict[str, dict[str, _T]]]) -> dict[Address, _T]:
    return {
        (method, condition, name): leaf
        for method, conditions in tree.items()
        for condition, by_set in conditions.items()
        for name, leaf in by_set.items()
    }


class Figures:
    def __init__(self, config: Config, paths: list[Path]) -> None:
        self.config, self._paths = config, paths
        self._files = _leaves(config.predictions)
        self._gains = {over: _leaves(tree) for over, tree in config.reported_gains.items()}
        self._reported: dict[Address, Bounded] = {}
        for method, tree in config.reported.items():  # one method's scores have one scale
            texts = _leaves({method: tree})
            percent = any("%" in text or float(text) > 1 for text in texts.values())
            self._reported |= {at: printed(text, percent) for at, text in texts.items()}
        trees: list[Mapping[str, Mapping[str, object]]] = [config.reported, config.predictions]
        trees += config.reported_gains.values()
        self._methods = list(dict.fromkeys(method for tree in trees for method in tree))
        self._conditions = list(dict.fromkeys(c for t in trees for m in t.values() for c in m))
        self._scores: dict[Address, Figure | None] = {}
        self._inputs: list[Input] = []
        self._notes: list[Note] = []
        self._settings: dict[str, dict[str, str]] = {}
        self._spreads = config.reported_spreads
        self._check()
        self.metric, self.label = SAMPLE_F1, "sample F1"
        if config.metric != SAMPLE_F1 and (measure := self._measure()).name != SAMPLE_F1:
            self.metric, self.label = measure.name, measure.label
            self._leave_out_reported()

    def _measure(self) -> "Measure":
        from stylecode.measures.measure import find

        try:
            measure, is_audited = find(self.config.metric)
        except InputError as error:
            raise self.error("metric", error.message.removeprefix("--metric: ")) from None
        if is_audited:
            raise self.error("metric", "a table has no audit to score against.")
        return measure

    def _leave_out_reported(self) -> None:
        if self._reported or self._gains or self._spreads:
            message = f"The reported figures are sample F1, so this table of {self.label} has none."
            self._notes.append(Note("other_metric", 1, message))
        self._reported, self._gains, self._spreads = {}, {}, {}

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self._paths[0]}: {key}: {problem}")

    def require(self, key: str, name: str | None, among: Iterable[str]) -> None:
        known = list(among)
        if name is not None and name not in known:
            raise self.error(key, f"{name!r} is not one of: {', '.join(known) or '(none)'}.")

    def _check(self) -> None:
        sets, scopes = self.config.sets, self.config.scopes
        for name, members in scopes.items():
            if name in sets or not members or len(set(members)) < len(members):
                raise self.error(f"scopes.{name}", "give it a name of its own, and each set once.")
            for member in members:
                self.require(f"scopes.{name}", member, sets)
                if sets[member].encounters is None and sets[member].gold is None:
                    raise self.error(f"sets.{member}.encounters", "pooling needs it.")
        gains = {f"reported_gains.{over}": leaves for over, leaves in self._gains.items()}
        for key, leaves in ({"reported": self._reported} | gains).items():
            for at in leaves:
                self.require(".".join([key, *at]), at[2], [*sets, *scopes])
        for at in self._files:
            self.require(".".join(["predictions", *at]), at[2], sets)
            if sets[at[2]].gold is None:
                raise self.error(f"sets.{at[2]}.gold", "its predictions need it.")

    def check(self, key: str, selector: Selector) -> None:
        self.require(f"{key}.method", selector.method, self._methods)
        self.require(f"{key}.condition", selector.condition, self._conditions)
        self.require(f"{key}.set", selector.set, [*self.config.sets, *self.config.scopes])
        self.require(f"{key}.gain_over", selector.gain_over, self._conditions + self._methods)
        for method in selector.spread or ():
            self.require(f"{key}.spread", method, self._methods)

    def size(self, name: str) -> int | None:
        sizes = [self.config.sets[s].encounters for s in self.config.scopes.get(name, [name])]
        return None if None in sizes else sum(filter(None, sizes))

    def measured_sizes(self) -> dict[str, int | None]:
        return {at[2]: figure.encounters for at, figure in self._scores.items() if figure}

    def unused(self) -> list[str]:
        """The methods whose predictions nothing has called for."""
        used = {at[0] for at in self._scores}
        return list(dict.fromkeys(at[0] for at in self._files if at[0] not in used))

    def account(self) -> Result:
        """The files read so far, and what was left out or assumed in them."""
        own = Path("configs", self._paths[0].name)
        if self._paths[0].parent == CONFIGS and own.is_file() and not own.samefile(self._paths[0]):
            message = f"This is the bundled config. For your own copy, give its path: {own}."
            self._notes.append(Note("bundled_config", 1, message))
        configs = [Input("config", str(path), "", (), 0) for path in self._paths]
        inputs, notes = dict.fromkeys(configs + self._inputs), dict.fromkeys(self._notes)
        settings = {
            f"{name}.{key}": value
            for name, signed in self._settings.items()
            for key, value in signed.items()
            if (key, value) not in (("level", "code"), ("codes", "all"), ("encounters", "gold"))
            and key not in ("stylecode", "metric", "macro_over", "interval", "draws", "seed")
        }
        return Result(inputs=tuple(inputs), notes=tuple(notes)).signed(
            metric=self.metric, **settings
        )

    def at(self, key: str, selector: Selector) -> tuple[Figure | None, Bounded | None]:
        """The best figure for a cell, and the reported one if that is another."""
        condition = self._named(key, "condition", selector.condition, self._conditions)
        name = self._named(key, "set", selector.set, list(self.config.sets))
        if selector.spread is not None:
            text = self._spreads.get(condition, {}).get(name)
            told = printed(text, True) if text and not selector.gain_over else None
            found = self._spread(key, selector)
        else:
            at = self._named(key, "method", selector.method, self._methods), condition, name
            over = selector.gain_over
            found, told = self._score(at) if over is None else self._gain(at, over)
        if self.config.measured_only:
            return (found, told) if found and found.basis == "measured" else (None, None)
        if found is None and told is not None:
            return Figure(told, "reported", self.size(name)), None
        return found, told

    def _named(self, key: str, what: str, name: str | None, among: list[str]) -> str:
        if name is None and len(among) != 1:
            raise self.error(key, f"name the {what}, one of: {', '.join(among) or '(none)'}.")
        return name or among[0]

    def _score(self, at: Address) -> tuple[Figure | None, Bounded | None]:
        told = self._reported.get(at)
        found = self._measured(at) or self._pooled(self._told, at)
        return found or (None if told else self._pooled(self._either, at)), told

    def _told(self, at: Address) -> Figure | None:
        amount = self._reported.get(at)
        return Figure(amount, "reported", self.size(at[2])) if amount else None

    def _either(self, at: Address) -> Figure | None:
        return self._measured(at) or self._told(at)

    def _measured(self, at: Address) -> Figure | None:
        if at not in self._files:
            return self._pooled(self._measured, at)
        if at not in self._scores:
            progress.step("Scoring", len(self._scores), len(self._files))
            self._scores[at] = self._from_files(at)
        return self._scores[at]

    def _from_files(self, at: Address) -> Figure | None:
        from stylecode.tables.measuring import measured

        test_set, measure = self.config.sets[at[2]], self._measure()
        try:
            figure, accounts = measured(test_set, self._files[at], measure)
        except InputError as error:
            is_gold = error.message.startswith(str(test_set.gold))
            key = ["sets", at[2], "gold"] if is_gold else ["predictions", *at]
            raise self.error(".".join(key), error.message) from None
        for account in accounts:
            self._inputs += account.inputs
            self._notes += account.notes
            self._settings[at[2]] = self._settings.get(at[2], {}) | settings_of(account.signature)
        size = figure.encounters if figure and self.metric == SAMPLE_F1 else None
        if size and test_set.encounters not in (None, size):
            message = (
                f"{at[2]}: measured on {size:,} encounters, and reported on "
                f"{test_set.encounters:,}. A difference may come from the notes."
            )
            self._notes.append(Note("other_encounters", size, message))
        return figure

    def _pooled(self, layer: _Layer, at: Address) -> Figure | None:
        """Undefined if one of the scope's sets is missing."""
        members = self.config.scopes.get(at[2], [])
        parts = {name: part for name in members if (part := layer((*at[:2], name)))}
        sizes = [part.encounters for part in parts.values() if part.encounters]
        if not members or len(sizes) < len(members):
            return None
        self._check_pool(f"scopes.{at[2]}", parts)
        weights = [
            size if part.denominator is None else part.denominator
            for size, part in zip(sizes, parts.values(), strict=True)
        ]
        weighted = partial(fmean, weights=weights if any(weights) else sizes)
        mean = rising(weighted, [part.amount for part in parts.values()])
        return derived(mean, list(parts.values()), sum(sizes), members) if mean else None

    def _check_pool(self, key: str, parts: Mapping[str, Figure]) -> None:
        if len(parts) > 1 and self.metric.startswith(("macro_", "auc_")):
            fact = f"{self.label} is no sum over encounters, so it does not pool."
            raise self.error(key, f"{fact} Score the sets as one, or drop the scope.")
        signed = [(name, part.settings) for name, part in parts.items() if part.settings]
        if problem := mismatch(signed, bool(signed) and self._measure().needs == "ranking"):
            advice = "Give them the same options, or drop the scope."
            raise self.error(key, f"{problem}, so their scores do not pool. {advice}")

    def _gain(self, at: Address, over: str) -> tuple[Figure | None, Bounded | None]:
        base = (at[0], over, at[2]) if over in self._conditions else (over, *at[1:])

        def told(address: Address) -> Figure | None:
            text = self._gains.get(over, {}).get(address)
            return Figure(printed(text, True), "reported", self.size(address[2])) if text else None

        def from_source(address: Address) -> Figure | None:
            return self._pooled(self._told, address) or self._told(address)

        def gain(layer: _Layer, address: Address) -> Figure | None:
            a, b = layer(address), layer((*base[:2], address[2]))
            if a is None or b is None:
                return None
            found = derived(difference(a.amount, b.amount), [a, b], a.encounters, a.covers)
            return replace(found, settings=a.settings)

        found = gain(self._measured, at) or gain(from_source, at)
        found = found or self._pooled(
            lambda each: told(each) or gain(self._measured, each) or gain(self._told, each), at
        )
        reported = told(at)
        return found, reported.amount if reported else None

    def _spread(self, key: str, selector: Selector) -> Figure | None:
        """From the lowest to the highest of the cells that are known."""
        known = {}
        for method in selector.spread or ():
            figure, _ = self.at(key, selector.model_copy(update={"method": method, "spread": None}))
            if figure:
                known[method] = figure
        if len(known) < 2:
            return None
        ends = (rising(end, [each.amount for each in known.values()]) for end in (max, min))
        amount = difference(*filter(None, ends))
        return derived(amount, list(known.values()), None, list(known))
