"""Writing files: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from stylecode.errors import InputError

Target = str | os.PathLike[str]


def same_file(a: object, b: object) -> bool:
    """Whether two sources are one file, or would be. "-" is whatever standard input reads."""
    if not (isinstance(a, str | os.PathLike) and isinstance(b, str | os.PathLike)):
        return False
    first, second = (Path("/dev/stdin" if each == "-" else each) for each in (a, b))
    try:
        return first.samefile(second) and first.is_file()
    except OSError:
        return first.resolve() == second.resolve()


def refuse_inputs(target: Target, inputs: Iterable[object]) -> None:
    if any(same_file(target, other) for other in inputs):
        raise InputError(f"{target}: this command already uses that file. Write to another.")


def write(target: Target, content: str | bytes, *, private: bool = False) -> None:
    """A file that is replaced keeps its permissions. A private one is for its owner alone."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if Path(target).exists() and not Path(target).is_file():  # a device or a pipe
            Path(target).write_bytes(data)
            return
        path = Path(target).resolve()
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o600 if private else 0o666
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{os.urandom(6).hex()}.part")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {str(error.strerror).lower()}.") from None


def write_new(files: Mapping[Path, bytes]) -> None:
    """Write all these files, or none if one is there with other content."""
    for path, data in files.items():
        if path.exists() and (not path.is_file() or path.read_bytes() != data):
            raise InputError(f"{path}: it exists, and differs. Move it, or choose another folder.")
    for path, data in files.items():
        write(path, data)
