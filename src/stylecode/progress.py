"""Where long work says how far it is. Nothing is shown unless someone listens."""

from collections.abc import Callable

listeners: list[Callable[[str, int, int | None], None]] = []


def step(doing: str, done: int = 0, total: int | None = None) -> None:
    for listener in listeners:
        listener(doing, done, total)
