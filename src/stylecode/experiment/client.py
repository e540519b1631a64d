"""Calls to an OpenAI-compatible endpoint, each reply stored as it arrives."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue

from stylecode import outputs, progress
from stylecode.config import Model
from stylecode.errors import InputError
from stylecode.experiment.prompting import BadReply

_T = TypeVar("_T")
_U = TypeVar("_U")
_WRONG_MODEL = re.compile(
    r"(invalid|unknown|no such) model|model.{0,200}(not found|not exist|not a valid)|is pinned to",
    re.I,
)
_WRONG_KEY = re.compile(r"api.key.not.valid|(invalid|incorrect).api.key|api.key.invalid", re.I)
_TOO_LONG = re.compile("context|too long", re.I)
GIVE_UP = 20  # failed requests, with none that succeeded


def _typed(value: Any) -> Any:
    """A config's values are all text, and a server wants 0.2 and true."""
    if isinstance(value, dict):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    try:
        return json.loads(value)
    except (ValueError, TypeError):
        return value


class Endpoint(Model):
    """Only the model and the messages are sent by default, since servers differ on all else."""

    endpoint: str | None = None
    name: str | None = None
    key_variable: str = "STYLECODE_API_KEY"
    concurrency: int = Field(default=8, ge=1, le=256)
    timeout: float = Field(default=600, gt=0)
    retries: int = Field(default=4, ge=0)
    parameters: Annotated[dict[str, JsonValue], AfterValidator(_typed)] = {}

    def overridden(
        self, endpoint: str | None, name: str | None, concurrency: int | None
    ) -> "Endpoint":
        if concurrency is not None and not 1 <= concurrency <= 256:
            raise InputError("--concurrency must be from 1 to 256.")
        given = {"endpoint": endpoint, "name": name, "concurrency": concurrency}
        return self.model_copy(update={k: v for k, v in given.items() if v is not None})


class Client:
    def __init__(self, settings: Endpoint, store: Path) -> None:
        if not settings.endpoint or not settings.name:
            raise InputError(
                "Name the endpoint and the model: --endpoint URL --model NAME. Notes are sent "
                "there, so there is no default."
            )
        try:
            import openai
        except ImportError:
            raise InputError(
                "Calling a model needs the llm extra. In stylecode's folder: pip install '.[llm]'"
            ) from None
        if not re.match(
            r"https?://([^/@\s]*@)?(\[[\da-f:]+\]|[\w.-]+)(:\d+)?(/\S*)?$", settings.endpoint
        ):
            raise InputError("The endpoint must be an address, such as http://localhost:8000/v1.")
        key = os.environ.get(settings.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{settings.key_variable} holds characters that no key has.")
        # A redirect, or a proxy for a local server, would take notes somewhere else.
        is_local = re.match(r"localhost$|127\.|::1$", urlsplit(settings.endpoint).hostname or "")
        self._sdk = openai.OpenAI(
            base_url=settings.endpoint,
            api_key=key or "none",
            timeout=settings.timeout,
            max_retries=settings.retries,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        self._create = self._sdk.chat.completions.with_raw_response.create
        self.settings, self.calls, self.reused = settings, 0, 0
        self._store, self._answered, self._worked, self._losses = store, False, False, 0
        self._stopped: InputError | None = None
        self._guard = threading.Lock()
        self._locks: dict[str, threading.Lock] = {}
        self._failed: dict[str, BadReply] = {}
        try:
            store.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{store}: cannot be made: {str(error.strerror).lower()}.") from None
        if not any(store.iterdir()):
            outputs.write(store / ".gitignore", "*\n", private=True)

    def each(self, doing: str, work: Callable[[_T], _U], jobs: Sequence[_T]) -> list[_U | BadReply]:
        """Do the jobs concurrently. A bad reply fails its job alone."""

        def attempt(job: _T) -> _U | BadReply:
            try:
                return work(job)
            except BadReply as failure:
                return failure

        pool = ThreadPoolExecutor(self.settings.concurrency)
        try:
            futures = [pool.submit(attempt, job) for job in jobs]
            progress.step(doing, 0, len(jobs))
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                progress.step(doing, done, len(jobs))
        except BaseException:
            self._stopped = self._stopped or InputError("Stopped.")
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def ask(self, prompt: str, parse: Callable[[str], _T]) -> _T:
        """The answer to a prompt: from the store, if it has a usable reply to this request."""
        settings = self.settings
        request = [str(self._sdk.base_url), settings.name, settings.parameters, prompt]
        key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        path = self._store / f"{key}.json"
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:  # equal requests wait for the first
            if key in self._failed:
                raise self._failed[key]
            try:
                found = parse(_content(path.read_bytes()))
            except (FileNotFoundError, BadReply):
                pass
            else:
                with self._guard:
                    self.reused += 1
                return found
            try:
                body = self._call(prompt)
                outputs.write(path, body, private=True)
                return parse(_content(body))
            except BadReply as failure:
                self._failed[key] = failure
                raise

    def _call(self, prompt: str) -> bytes:
        import openai

        if self._stopped:
            raise self._stopped
        with self._guard:
            self.calls += 1
        try:
            response = self._create(
                model=str(self.settings.name),
                messages=[{"role": "user", "content": prompt}],
                extra_body=self.settings.parameters,
            )
        except openai.APITimeoutError:
            raise self._lost("timed out") from None
        except openai.APIConnectionError:
            if self._answered:
                raise self._lost("the connection failed") from None
            problem = "The endpoint cannot be reached. Check its address, and that it is running."
        except openai.APIStatusError as error:
            self._answered = True
            problem = self._fatal(error.status_code, str(error.body))
            if not problem:
                if reason := _about_the_note(error.status_code, str(error.body)):
                    raise BadReply(reason) from None
                raise self._lost(f"the server answered {error.status_code}") from None
        else:
            self._answered = self._worked = True
            return response.content
        self._stopped = InputError(problem)
        raise self._stopped

    def _lost(self, reason: str) -> BadReply | InputError:
        """One job's failure, or the end of the run if this endpoint has only ever failed."""
        with self._guard:
            self._losses += 1
            if self._worked or self.reused or self._losses < GIVE_UP:
                return BadReply(reason)
        self._stopped = InputError(
            f"The first {GIVE_UP} requests all failed ({reason}). Check the endpoint and its log."
        )
        return self._stopped

    def _fatal(self, status: int, body: str) -> str:
        """Why no request can succeed, if so. A body may echo the key or a note, so is not shown."""
        name, said = self.settings.name, f"The endpoint answered {status}"
        if status in (401, 403) or (status == 400 and _WRONG_KEY.search(body)):
            variable = self.settings.key_variable
            cause = "it refuses the key" if os.environ.get(variable) else "it wants a key"
            return f"{said}: {cause}. Put a valid one in {variable}."
        if status == 402 or "insufficient_quota" in body:
            return f"{said}: the account has no credit left."
        if 300 <= status < 400:
            return f"{said}, a redirect. Notes go only where you say: name the final address."
        if status in (404, 405) or _WRONG_MODEL.search(body):
            return f"{said}: it has no model {name!r}, or the address is wrong (most end in /v1)."
        if status in (400, 422) and not _TOO_LONG.search(body):
            for parameter in filter(body.__contains__, self.settings.parameters):
                return f"{said}: it rejects {parameter}. Change that in model.parameters."
        return ""


def _about_the_note(status: int, body: str) -> str:
    if status in (400, 413, 422) and (status == 413 or _TOO_LONG.search(body)):
        return "too long for the model's context"
    return "refused by a content filter" if re.search("content.(filter|policy)", body) else ""


def _content(body: bytes) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        reason, message = choice.get("finish_reason"), choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise BadReply("unparseable: not a chat completion") from None
    if reason == "length":
        raise BadReply("truncated: raise max_tokens")
    if refusal or reason in ("content_filter", "refusal"):
        raise BadReply("refused")
    if not isinstance(content, str):
        raise BadReply("unparseable: no text")
    return content
