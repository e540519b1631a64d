"""Writing files: whole or not at all, and never over an input, an audit or a read-only file."""

import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from stylecode.errors import InputError
from stylecode.outputs.audits import ZIP, may_hold_verdicts

Target = str | os.PathLike[str]

# These names promise formats that are never written.
_FOREIGN = {
    ".xls",
    ".xlsm",
    ".xlsb",
    ".ods",
    ".parquet",
    ".feather",
    ".pdf",
    ".docx",
    ".gz",
    ".zip",
}
_READ_FROM_FOLDERS = (".txt", ".json")
_reserved: ContextVar[tuple[Target, ...]] = ContextVar("reserved", default=())


def same_file(a: object, b: object) -> bool:
    """Whether two sources are one file, or would be. "-" is whatever standard input reads."""
    if not (isinstance(a, str | os.PathLike) and isinstance(b, str | os.PathLike)):
        return False
    first, second = (Path("/dev/stdin" if each == "-" else each) for each in (a, b))
    try:
        return first.samefile(second) and first.is_file()
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
    except ValueError:  # text that cannot be a path
        return False


def is_workbook(target: Target) -> bool:
    return Path(target).suffix.lower() == ".xlsx"


def is_stream(target: Target) -> bool:
    """Whether it is a device, a pipe or an open descriptor, which are added to and not replaced."""
    path = Path(target)
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def refuse_inputs(target: Target, inputs: Iterable[object]) -> None:
    """Refuse a target that is one of the inputs, or a file of an input that is a folder."""
    path = Path(target)
    paths = [source for source in inputs if isinstance(source, str | os.PathLike)]
    if path.suffix in _READ_FROM_FOLDERS and path.is_file():
        paths += [Path(folder, path.name) for folder in paths]
    if any(same_file(target, other) for other in paths):
        raise InputError(f"{target}: this command already uses that file. Write to another.")


def check(target: Target) -> None:
    """Refuse a target that must not be written, or that plainly cannot be."""
    path = Path(target)
    if path.suffix.lower() in _FOREIGN:
        raise InputError(f"{target}: {path.suffix} files are not written. Name it .xlsx or .csv.")
    with writing(target):
        if (descriptor := _descriptor(path)) is not None:
            os.fstat(descriptor)
            return
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            folder = next(each for each in path.resolve().parents if each.exists())
            if not os.access(folder, os.W_OK):
                raise InputError(f"{target}: cannot be written: its folder is read-only.") from None
            return
        if stat.S_ISDIR(mode):
            raise InputError(f"{target}: cannot be written: it is a folder. Name a file.")
        if not (mode & 0o222 and os.access(path, os.W_OK)):  # root has access, whatever the mode
            raise InputError(f"{target}: it is read-only, so it stays. Write to another file.")
        if stat.S_ISREG(mode) and may_hold_verdicts(path):
            raise InputError(f"{target}: it exists, and may hold verdicts. Choose a new name.")


@contextmanager
def reserving(targets: Iterable[Target], inputs: Iterable[object]) -> Iterator[None]:
    """Check the outputs before the work starts, and keep them for `protect` while it runs."""
    reserved, used = tuple(targets), list(inputs)
    for i, target in enumerate(reserved):
        refuse_inputs(target, [*used, *reserved[:i]])
        check(target)
    token = _reserved.set(reserved)
    try:
        yield
    finally:
        _reserved.reset(token)


def protect(inputs: Iterable[object]) -> None:
    """Stop if a reserved output is among inputs that the work has just learnt of."""
    existing = [target for target in _reserved.get() if Path(target).exists()]
    used = list(inputs) if existing else []
    for target in existing:
        refuse_inputs(target, used)


def write(target: Target, content: str | bytes, *, private: bool = False) -> None:
    """A file that is replaced keeps its permissions. A private one is for its owner alone."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    check(target)
    if is_workbook(target) and not data.startswith(ZIP):
        raise InputError(f"{target}: this output is text, and no workbook. Give it another name.")
    with writing(target):
        if not is_stream(target):
            _replace(Path(target).resolve(), data, private)
            return
        descriptor = _descriptor(Path(target))
        with open(target if descriptor is None else os.dup(descriptor), "ab") as stream:  # noqa: PTH123
            stream.write(data)


def write_new(files: Mapping[Path, bytes]) -> None:
    """Write the files that are not there yet, or none if one is there with other content."""
    for path, data in files.items():
        if path.exists() and (not path.is_file() or path.read_bytes() != data):
            raise InputError(f"{path}: it exists, and differs. Move it, or choose another folder.")
    for path, data in files.items():
        if not path.exists():
            write(path, data)


@contextmanager
def writing(target: Target) -> Iterator[None]:
    """Turn the system's refusal to write into a message that names the target."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {str(error.strerror).lower()}.") from None


def _replace(path: Path, data: bytes, private: bool) -> None:
    """Through a draft beside it, so that a fault leaves the old file whole."""
    old = path.stat().st_mode & 0o777 if path.exists() else None
    mode = old or (0o600 if private else 0o666)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        if old:
            draft.chmod(old)  # which the umask may have narrowed
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _descriptor(path: Path) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 leads to."""
    for _ in range(40):  # as many links as Linux follows
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
