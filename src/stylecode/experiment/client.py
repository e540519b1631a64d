"""Concurrent calls to an OpenAI-compatible endpoint, each reply stored as it arrives."""

import hashlib
import json
import random
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar

from stylecode import outputs, progress
from stylecode.errors import InputError
from stylecode.experiment.connection import Connection, NoResponse
from stylecode.experiment.endpoint import Endpoint
from stylecode.experiment.prompting import BadReply
from stylecode.experiment.responses import Fault, fault_in, reply_in

_T = TypeVar("_T")
_U = TypeVar("_U")
GIVE_UP = 20  # failed requests, with none that succeeded
LONGEST_WAIT = 60  # seconds before a retry, whatever the server asks for


def make_store(store: Path) -> None:
    """Replies can quote notes, so their folder is its owner's alone, and git ignores it."""
    try:
        store.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{store}: cannot be made: {str(error.strerror).lower()}.") from None
    if not any(store.iterdir()):
        outputs.write(store / ".gitignore", "*\n", private=True)


class Client:
    def __init__(self, settings: Endpoint, store: Path) -> None:
        """Nothing is sent or written yet. `store` must have been made before the first call."""
        self._connection = Connection(settings)
        self.settings, self.address, self.store = settings, self._connection.address, store
        self.calls = self.reused = 0
        self._answered, self._worked, self._losses = False, False, 0
        self._cause: BaseException | None = None  # of the stop
        self._stopped = threading.Event()
        self._guard = threading.Lock()
        self._locks: dict[str, threading.Lock] = {}
        self._failed: dict[str, BadReply] = {}
        self._unsaved: dict[Path, bytes] = {}

    def each(self, doing: str, work: Callable[[_T], _U], jobs: Sequence[_T]) -> list[_U | BadReply]:
        """Do the jobs concurrently. A bad reply fails its job alone.

        Any other error is raised once the calls under way, which are paid for, have ended. Ctrl-C
        waits for none of them: the workers are daemon threads, which a thread pool's are not.
        """
        waiting: SimpleQueue[tuple[int, _T]] = SimpleQueue()
        for numbered in enumerate(jobs):
            waiting.put(numbered)
        done: dict[int, _U | BadReply] = {}
        count = min(self.settings.concurrency, len(jobs))
        serve = partial(self._serve, work, waiting, done)
        workers = [threading.Thread(target=serve, daemon=True) for _ in range(count)]
        try:
            for worker in workers:
                worker.start()
            for worker in workers:
                while worker.is_alive():
                    progress.step(doing, len(done), len(jobs))
                    worker.join(0.1)
        except BaseException as interruption:
            self._stop(interruption)
            for path, body in self._unsaved.copy().items():
                outputs.write(path, body, private=True)
            raise
        if self._cause:
            raise self._cause
        return [done[number] for number in range(len(jobs))]

    def _serve(
        self,
        work: Callable[[_T], _U],
        waiting: SimpleQueue[tuple[int, _T]],
        done: dict[int, _U | BadReply],
    ) -> None:
        while not self._stopped.is_set():
            try:
                number, job = waiting.get_nowait()
                done[number] = work(job)
            except Empty:
                return
            except BadReply as failure:
                done[number] = failure
            except BaseException as error:
                self._stop(error)

    def ask(self, prompt: str, parse: Callable[[str], _T]) -> _T:
        """The answer to a prompt: from the store, if it has a usable reply to this request."""
        request = [self.address, self.settings.name, self.settings.parameters, prompt]
        key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        path = self.store / f"{key}.json"
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:  # equal requests wait for the first
            if key in self._failed:
                raise self._failed[key]
            try:
                found = parse(reply_in(path.read_bytes(), prompt))
            except (FileNotFoundError, BadReply):
                pass
            else:
                with self._guard:
                    self.reused += 1
                return found
            try:
                body = self._unsaved[path] = self._call(prompt)
                outputs.write(path, body, private=True)
                del self._unsaved[path]
                return parse(reply_in(body, prompt))
            except BadReply as failure:
                self._failed[key] = failure
                raise

    def _call(self, prompt: str) -> bytes:
        """A fault of the server's is retried after the wait that it asks for, or a growing one."""
        with self._guard:
            self.calls += 1
        wait: float = 0
        for attempt in range(self.settings.retries + 1):
            if self._stopped.wait(min(wait, LONGEST_WAIT)):
                raise InputError("The run has stopped.")
            wait = 0.5 * 2 ** min(attempt, 4) * random.uniform(0.75, 1)
            try:
                response = self._connection.post(prompt)
            except NoResponse as silence:
                fault = Fault("server", str(silence))
                continue
            self._answered = True
            if (found := fault_in(response, self.settings)) is None:
                self._worked = True
                return response.body
            fault, wait = found, wait if response.retry_after is None else response.retry_after
            if fault.whose != "server":
                break
        raise self._error_for(fault)

    def _error_for(self, fault: Fault) -> BadReply | InputError:
        """One job's failure, or the end of the run if this endpoint has only ever failed."""
        if fault.whose == "run":
            return InputError(fault.reason)
        if not self._answered and fault.reason != "timed out":
            return InputError(
                "The endpoint cannot be reached. Check its address, and that it is running."
            )
        with self._guard:
            self._losses += fault.whose != "note"
            if self._worked or self.reused or self._losses < GIVE_UP:
                return BadReply(fault.reason)
        return InputError(
            f"The first {GIVE_UP} requests all failed ({fault.reason}). "
            "Check the endpoint and its log."
        )

    def _stop(self, cause: BaseException) -> None:
        with self._guard:
            self._cause = self._cause or cause
        self._stopped.set()
