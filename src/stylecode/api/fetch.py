"""`fetch`."""

from stylecode.datasets import folders
from stylecode.datasets.folders import Folder
from stylecode.outputs import Target


def fetch(dataset: str = "aci", folder: Target = "aci", *, mirror: str | None = None) -> Folder:
    """Download the ACI notes and both teams' codes, and write them by split.

    The codes are licensed for non-commercial use only. No file is overwritten.

    Args:
        dataset: The data set, of which there is one: "aci".
        folder: Where to write the files.
        mirror: The address of a server that has all the original files side by side.
    """
    return folders.fetch(dataset, folder, mirror=mirror)
