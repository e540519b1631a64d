"""Templates to prompts, and replies to answers."""

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from stylecode.core import arrays
from stylecode.core.codes import ANY_CODE
from stylecode.errors import InputError
from stylecode.read import cells

_REASONING = "think|thinking|reasoning"
_OPENS = re.compile(rf"<(?:{_REASONING})>|\[THINK\]", re.I)
_CLOSES = re.compile(rf"</(?:{_REASONING})>|\[/THINK\]", re.I)


class BadReply(Exception):
    """A call that gave no usable answer. The message is the reason, and never quotes the reply."""


class Prompts:
    """The bundled templates, or those of the same name in a user's folder."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None and not folder.is_dir():
            raise InputError(f"{folder}: no such folder of prompts.")
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([*filter(None, [folder]), Path(__file__).parent / "prompts"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
        )

    def fill(self, name: str, **values: object) -> str:
        try:
            return self._environment.get_template(f"{name}.txt").render(values).strip()
        except TemplateError as error:
            raise InputError(f"The prompt {name}.txt cannot be filled in: {error}.") from None


def answer(reply: str, key: str) -> Any:
    """The value of `key` in the last JSON object that has it. Reasoning may come first."""
    reply = _CLOSES.split(reply)[-1]
    if _OPENS.search(reply):
        raise BadReply("unfinished: the reply ends within its reasoning")
    at = reply.rfind(f'"{key}"')
    for start in [found.start() for found in re.finditer(r'\{\s*"', reply[: at + 1])][::-1][:50]:
        try:
            value, end = json.JSONDecoder().raw_decode(reply, start)
        except (json.JSONDecodeError, RecursionError):
            continue
        if key in value and end > at:
            return value[key]
    raise BadReply(f'unparseable: no JSON object with "{key}"')


def words_in(reply: str, key: str) -> list[str]:
    value = answer(reply, key)
    if isinstance(value, list):
        found = [item.get("code") if isinstance(item, dict) else item for item in value]
        if all(type(item) in (str, int) for item in found):
            return [text for item in found if (text := str(item).strip())]
    raise BadReply(f'unparseable: "{key}" is no list of texts')


def codes_in(reply: str) -> list[str]:
    """An empty list is an answer, and so is a misspelt code among others. Words are not."""
    try:
        listed = cells.split(arrays.texts(words_in(reply, "codes")))
    except (cells.CellError, UnicodeError):
        raise BadReply("unparseable: text among the codes") from None
    codes: list[str] = listed.codes.expanded().to_pylist()
    has_code = any(re.fullmatch(ANY_CODE, code) for code in codes)
    if any(" " in code for code in codes) or (codes and not has_code):
        raise BadReply("unparseable: text among the codes")
    return list(dict.fromkeys(codes))
