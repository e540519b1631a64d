"""`fetch`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from stylecode import outputs
from stylecode.datasets import aci
from stylecode.datasets.folders import Folder, Licence, Written
from stylecode.errors import InputError
from stylecode.outputs import Target


def fetch(dataset: str = "aci", folder: Target = "aci", *, mirror: str | None = None) -> Folder:
    """Download the ACI notes and both teams' codes, and write them by split.

    The codes are licensed for non-commercial use only. No file is overwritten.

    Args:
        dataset: The data set, of which there is one: "aci".
        folder: Where to write the files.
        mirror: The address of a server that has all the original files side by side.
    """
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
