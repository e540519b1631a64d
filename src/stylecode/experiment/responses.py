"""What a server's response means: a finished reply, one note's failure, or the end of the run.

A response may echo the key or a note, so no message quotes it.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from stylecode.experiment.connection import Response
from stylecode.experiment.endpoint import Endpoint
from stylecode.experiment.prompting import BadReply

# What servers call a reply that the model ended itself: most "stop", Together "eos", and Text
# Generation Inference the next two.
_FINISHED = ("stop", "eos", "eos_token", "stop_sequence", "end_turn")
_ECHOES = ("input", "flagged_input", "messages")  # the keys under which errors quote a request
_LIMITS = ("max_tokens", "max_completion_tokens")
# Ollama cuts a prompt to its context, less one, or to half of it and two. Contexts are powers of 2.
_OLLAMA_CUTS = {2**power + offset for power in range(11, 21) for offset in (-1, 0, 2)}

_is_filtered = re.compile(r"content.(filter|policy|management)|flagged|invalid_prompt", re.I).search
_is_too_long = re.compile(r"context.(length|window|size|limit)|too long", re.I).search
_context = re.compile(r"context (?:length|window|size)\D{1,20}(\d+)", re.I).search
_lacks_credit = re.compile(
    r"insufficient.(quota|credit|balance|funds)|credit balance|key limit exceeded", re.I
).search
_is_wrong_key = re.compile(r"api.key.(not.|in)valid|(invalid|incorrect).api.key", re.I).search
_is_wrong_model = re.compile(
    r"(invalid|unknown|no such) model|model.{0,200}(not found|not exist|not a valid)|is pinned to",
    re.I,
).search


@dataclass(frozen=True)
class Fault:
    """Why there is no reply. The run's stops it, and the server's may pass if it is asked again."""

    whose: Literal["run", "note", "server", "unknown"]
    reason: str


def fault_in(response: Response, settings: Endpoint) -> Fault | None:
    status, error = _status_and_error(response)
    if status < 300:
        return None
    said, answered = " ".join(_texts(error)), f"The endpoint answered {status}"
    if status in (400, 403, 422) and _is_filtered(said):
        return Fault("note", "refused by a content filter")
    if problem := _with_the_account(status, said, settings):
        return Fault("run", f"{answered}: {problem}")
    if status in (400, 413, 422) and (fault := _with_the_request(status, said, settings)):
        return fault
    is_passing = status in (408, 409, 429) or status >= 500
    return Fault("server" if is_passing else "unknown", f"the server answered {status}")


def _status_and_error(response: Response) -> tuple[int, Any]:
    """OpenRouter answers 200 once a model has started, and puts a later error in the body."""
    try:
        body = json.loads(response.body)
    except (ValueError, RecursionError):
        return response.status, response.body.decode(errors="replace")
    error = _at(body, "error") or _at(body, "choices", 0, "error")
    if response.status >= 300 or not error:
        return response.status, body
    code = str(_at(error, "code"))
    return int(code) if re.fullmatch("[45][0-9][0-9]", code) else 502, error


def _with_the_account(status: int, said: str, settings: Endpoint) -> str:
    if status == 402 or _lacks_credit(said):
        return "the account has no credit left. Add some, and run the same command again."
    if status in (401, 403) or (status == 400 and _is_wrong_key(said)):
        cause = "it refuses the key" if os.environ.get(settings.key_variable) else "it wants a key"
        return f"{cause}. Put a valid one in {settings.key_variable}."
    if status < 400:
        return "a redirect. Notes go only where you say: name the final address."
    if status in (404, 405) or (not _is_too_long(said) and _is_wrong_model(said)):
        return f"it has no model {settings.name!r}, or the address is wrong (most end in /v1)."
    return ""


def _with_the_request(status: int, said: str, settings: Endpoint) -> Fault | None:
    answered = f"The endpoint answered {status}"
    if status == 413 or _is_too_long(said):
        # The prompt and the reply's limit share the context. The larger of the two is at fault.
        context = _context(said)
        for name in _LIMITS:
            limit = settings.parameters.get(name)
            if context and isinstance(limit, int) and 2 * limit >= int(context[1]):
                problem = f"{name} leaves too little of the model's {context[1]} tokens"
                return Fault("run", f"{answered}: {problem} for the prompt. Lower it.")
        return Fault("note", "too long for the model's context")
    for name in settings.parameters:
        if re.search(rf"(?<![\w\\]){re.escape(name)}(?!\w)", said):
            return Fault("run", f"{answered}: it rejects {name}. Change or drop that parameter.")
    return None


def _texts(error: Any, depth: int = 6) -> Iterator[str]:
    """What an error says, without what it quotes. A note may well hold the word "temperature"."""
    if isinstance(error, str):
        yield error[:2000]
    elif depth and isinstance(error, dict | list):
        for key, item in error.items() if isinstance(error, dict) else enumerate(error):
            if key not in _ECHOES:
                yield from _texts(item, depth - 1)


def _at(value: Any, *keys: str | int) -> Any:
    for key in keys:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return None
    return value


def reply_in(body: bytes, prompt: str) -> str:
    """The text of a chat completion, if the model saw the whole prompt and finished its reply."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        reason = str(choice.get("finish_reason", "stop")).lower()
        content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BadReply("unparseable: not a chat completion") from None
    if _was_cut(completion, prompt):
        raise BadReply("the server cut the prompt: give the model a larger context")
    if reason in ("length", "model_length", "max_tokens"):
        raise BadReply("truncated: raise max_tokens")
    if refusal or reason in ("content_filter", "refusal"):
        raise BadReply("refused")
    if reason not in _FINISHED:
        raise BadReply("unfinished: the server ended the reply early")
    if isinstance(content, list):  # Mistral's parts, of which some are reasoning
        texts = (_at(part, "text") for part in content if _at(part, "type") == "text")
        content = "".join(text for text in texts if isinstance(text, str))
    if not isinstance(content, str):
        raise BadReply("unparseable: no text")
    return content


def _was_cut(completion: Any, prompt: str) -> bool:
    """A word is at least one token. A server that does not count them says 0, or nothing."""
    tokens = _at(completion, "usage", "prompt_tokens")
    if not isinstance(tokens, int) or tokens <= 0:
        return False
    if _at(completion, "system_fingerprint") == "fp_ollama" and tokens in _OLLAMA_CUTS:
        return True
    cached = _at(completion, "usage", "prompt_tokens_details", "cached_tokens")
    return tokens + (cached if isinstance(cached, int) else 0) < 0.9 * len(prompt.split())
