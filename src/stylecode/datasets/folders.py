"""What `init` and `fetch` wrote into a folder."""

from dataclasses import dataclass

from stylecode.core.result import Result, Row, flat


@dataclass(frozen=True)
class Written:
    path: str
    encounters: int | None = None


@dataclass(frozen=True)
class Licence:
    name: str
    credit: str
    licence: str


@dataclass(frozen=True, kw_only=True)
class Folder(Result):
    files: tuple[Written, ...]
    encounters: int | None = None
    licences: tuple[Licence, ...] = ()

    def rows(self) -> list[Row]:
        return list(map(flat, self.files))
