"""A progress line on the terminal, for work that is still going after half a second."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from stylecode import progress


@contextmanager
def shown_progress() -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    latest: list[tuple[str, int, int | None]] = [("Starting", 0, None)]
    finished = threading.Event()

    def listen(doing: str, done: int, total: int | None) -> None:
        latest[0] = doing, done, total

    def show() -> None:
        if finished.wait(0.5):
            return
        from rich import progress as bars
        from rich.console import Console

        text = bars.TextColumn("{task.description}", markup=False)
        columns = text, bars.BarColumn(), bars.TimeElapsedColumn()
        with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=None)
            while not finished.wait(0.1):
                doing, done, total = latest[0]
                bar.tasks[0].total = total
                label = f"{doing} {done:,}/{total:,}" if total else doing
                bar.update(task, description=label, completed=done)

    thread = threading.Thread(target=show, daemon=True)
    progress.listeners.append(listen)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        progress.listeners.remove(listen)
