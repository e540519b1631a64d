"""`init` and `fetch`, which fill a folder."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from stylecode import bundled, outputs
from stylecode.core.result import Result, Row, flat
from stylecode.errors import InputError
from stylecode.outputs import Target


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


def init(folder: Target = ".") -> Folder:
    """Write out the bundled example and configs, to edit. No file is overwritten."""
    found = sorted(p for root in (bundled.CONFIGS, bundled.DATA) for p in root.rglob("*.*"))
    files = {Path(folder) / path.relative_to(bundled.ROOT): path.read_bytes() for path in found}
    outputs.write_new(files)
    return Folder(files=tuple(Written(str(path)) for path in files))


def fetch(dataset: str = "aci", folder: Target = "aci", *, mirror: str | None = None) -> Folder:
    """Download the ACI notes and both teams' codes, and write them by split."""
    from stylecode.datasets import aci

    if dataset != "aci":
        raise InputError(f"The one data set is 'aci', not {dataset!r}.")
    with TemporaryDirectory() as downloads:
        aci.download(Path(downloads), mirror)
        tables, notes = aci.by_split(Path(downloads))
    licences = tuple(Licence(each.name, each.credit, each.licence) for each in aci.RELEASES)
    terms = "".join(f"{each.name}, by {each.credit}. {each.licence}.\n" for each in licences)
    files = {Path(folder) / name: aci.as_csv(rows) for name, rows in tables.items()}
    outputs.write_new(files | {Path(folder) / "LICENCES.txt": terms.encode()})
    sizes = {name: len({row[0] for row in rows[1:]}) for name, rows in tables.items()}
    return Folder(
        files=tuple(Written(str(Path(folder) / name), size) for name, size in sizes.items()),
        encounters=sum(size for name, size in sizes.items() if name.startswith("notes")),
        licences=licences,
        notes=tuple(notes),
    )
