"""Four ways to have a model code a note. Each turns a `Case` into an `Answer`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar

from stylecode.core.codes import is_cpt, undotted
from stylecode.experiment.candidates import Candidates
from stylecode.experiment.client import Client
from stylecode.experiment.prompting import BadReply, Prompts, codes_in, words_in

_T = TypeVar("_T")
MethodName = Literal["zero_shot", "optimized", "two_step", "verify"]


@dataclass(frozen=True)
class Case:
    """All that a coder is told."""

    note: str
    cpt: bool
    style: str | None = None  # a <coding_style> block
    count: str | None = None  # "about this many codes"


@dataclass(frozen=True)
class Answer:
    codes: list[str]
    off_list: int = 0  # codes left out for not being candidates


@dataclass(frozen=True)
class Ask:
    client: Client
    prompts: Prompts
    candidates: Candidates

    def __call__(self, template: str, parse: Callable[[str], _T], **values: object) -> _T:
        return self.client.ask(self.prompts.fill(template, **values), parse)


@dataclass(frozen=True)
class Method:
    label: str
    templates: tuple[str, ...]  # one for each call
    code: Callable[[Ask, Case], Answer]


def _in_one_call(template: str, ask: Ask, case: Case) -> Answer:
    return Answer(ask(template, codes_in, case=case))


def _two_step(ask: Ask, case: Case) -> Answer:
    """Name the diagnoses, then choose each one's code among candidates from the table."""
    diagnoses = ask("diagnoses", partial(words_in, key="diagnoses"), case=case)
    return _choose(ask, case, {name: ask.candidates.for_diagnosis(name) for name in diagnoses})


def _verify(ask: Ask, case: Case) -> Answer:
    """After Yuan et al.: generate codes, widen each to its relatives, and choose among those."""
    codes = ask("zero_shot", codes_in, case=case)
    groups = [ask.candidates.for_code(code) for code in codes if not is_cpt(code)]
    return _choose(ask, case, {f"condition {i}": group for i, group in enumerate(groups, 1)})


def _choose(ask: Ask, case: Case, groups: dict[str, dict[str, str]]) -> Answer:
    if not groups and not case.cpt:
        return Answer([])
    offered = {undotted(code): code for group in groups.values() for code in group}

    def parse(reply: str) -> Answer:
        given = codes_in(reply)
        kept = [
            offered.get(undotted(code), code)
            for code in given
            if undotted(code) in offered or (case.cpt and is_cpt(code))
        ]
        if given and not kept:
            raise BadReply("unparseable: none of the codes is a candidate")
        return Answer(kept, len(given) - len(kept))

    return ask("choose", parse, case=case, groups=groups)


METHODS: dict[MethodName, Method] = {
    "zero_shot": Method("Zero-shot", ("zero_shot",), partial(_in_one_call, "zero_shot")),
    "optimized": Method("Optimized ZS", ("optimized",), partial(_in_one_call, "optimized")),
    "two_step": Method("Two-Step", ("diagnoses", "choose"), _two_step),
    "verify": Method("Verify", ("zero_shot", "choose"), _verify),
}
