"""`init`."""

from stylecode.datasets import folders
from stylecode.datasets.folders import Folder
from stylecode.outputs import Target


def init(folder: Target = ".") -> Folder:
    """Write out the synthetic example and the bundled configs, to edit. No file is overwritten.

    Args:
        folder: Where to write them.
    """
    return folders.init(folder)
