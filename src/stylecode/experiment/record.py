"""What keeps a run's folder safe: a lock, and a record of the model and of the files written.

A run replaces or removes a file only if the record has it, and it is still as it was written.
"""

import hashlib
import json
import re
import sqlite3
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path

import yaml

from stylecode import outputs
from stylecode.core.settings import digest
from stylecode.errors import InputError
from stylecode.experiment import folder
from stylecode.experiment.client import Client, make_store

NAME = Path("record.json")
_ELSEWHERE = "Give this run another folder, with --folder FOLDER."


@dataclass(frozen=True)
class _Record:
    model: str | None  # whose predictions the folder holds
    endpoint: str | None  # a digest, since an address may hold a password
    files: dict[str, list[str]]  # by path in the folder: the SHA-256 of what was written there


@dataclass(frozen=True)
class Claim:
    """A folder that this run alone may write to."""

    root: Path
    earlier: _Record
    client: Client
    inputs: Collection[Path]

    def replace_files(self, files: Mapping[Path, bytes]) -> None:
        """Write these, and remove what else a run wrote, so that none of it passes for this one's.

        The record goes first, so that a run killed in between still knows its own files.
        """
        self.refuse_others(files)
        written = {path.as_posix(): [_sha256(content)] for path, content in files.items()}
        own = {name: self.earlier.files[name] for name in self.earlier.files if self._owns(name)}
        both = own | {name: hashes + own.get(name, []) for name, hashes in written.items()}
        has_predictions = any(map(folder.is_prediction, files))
        model, endpoint = self.client.settings.name, digest([self.client.address])
        record = _Record(model, endpoint, both) if has_predictions else _Record(None, None, both)
        self._save(record)
        for name in own:
            (self.root / name).unlink()
        for path, content in files.items():
            outputs.write(self.root / path, content)
        self._save(replace(record, files=written))

    def refuse_others(self, paths: Collection[Path]) -> None:
        for path in paths:
            if (self.root / path).exists() and not self._owns(path.as_posix()):
                raise InputError(
                    f"{self.root / path}: the run would replace it, but it is an input, is "
                    "read-only, or is not as a run left it. Move it, or choose another folder."
                )

    def _owns(self, name: str) -> bool:
        path = self.root / name
        return (
            path.is_file()
            and bool(path.stat().st_mode & stat.S_IWUSR)
            and path.resolve().is_relative_to(self.root.resolve())
            and _sha256(path.read_bytes()) in self.earlier.files.get(name, ())
            and not any(outputs.same_file(path, each) for each in self.inputs)
        )

    def _save(self, record: _Record) -> None:
        outputs.write(self.root / NAME, json.dumps(asdict(record), indent=1) + "\n")


@contextmanager
def claimed(
    root: Path, client: Client, paths: Collection[Path], inputs: Collection[Path]
) -> Iterator[Claim]:
    """Lock the folder, and check before any call that the run may write these `paths` in it."""
    if root.exists() and not client.store.is_dir() and (root.is_file() or any(root.iterdir())):
        raise InputError(f"{root}: it holds other files. Give the run a folder of its own.")
    make_store(client.store)
    with _locked(root, client.store / ".lock"):
        earlier = _read(root, paths)
        if earlier.model not in (None, client.settings.name):
            raise InputError(f"{root}: it holds the predictions of {earlier.model!r}. {_ELSEWHERE}")
        if earlier.endpoint not in (None, digest([client.address])):
            raise InputError(
                f"{root}: it holds predictions from another endpoint, whose {earlier.model!r} may "
                f"be another model. {_ELSEWHERE}"
            )
        claim = Claim(root, earlier, client, inputs)
        claim.refuse_others(paths)
        yield claim


@contextmanager
def _locked(root: Path, path: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and ends with its process, however that ends."""
    path.touch(0o600)
    with closing(sqlite3.connect(path, timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            problem = "another run is using it" if is_busy else "it cannot be locked"
            raise InputError(f"{root}: {problem}. {_ELSEWHERE}") from None
        yield


def _read(root: Path, paths: Collection[Path]) -> _Record:
    try:
        if (root / NAME).exists():
            stored = _Record(**json.loads((root / NAME).read_bytes()))
            return replace(stored, files=dict(stored.files))
        return (
            _from_results(root, paths)
            if (root / folder.RESULTS).exists()
            else _Record(None, None, {})
        )
    except (ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError):
        raise InputError(f"{root}: its record of the last run is damaged. {_ELSEWHERE}") from None


def _from_results(root: Path, paths: Collection[Path]) -> _Record:
    """Version 0.1.0 kept no record, but its results.yaml names the model, the sets and the arms."""
    results = yaml.safe_load((root / folder.RESULTS).read_bytes())
    model = re.findall("^Measured with (.*), on prompts", results["caption"])[0]
    sets, methods = results["sets"], results["predictions"]
    arms = [(name, m, c) for name, m in product(sets, methods) for c in methods[m]]
    # It does not say which profiles were written, so only those that this run renews are taken.
    profiles = [name for name in sets if folder.profile_path(name) in paths]
    named = folder.paths(arms, profiles, "include" in results)
    found = [path for path in named if (root / path).is_file()]
    files = {path.as_posix(): [_sha256((root / path).read_bytes())] for path in found}
    return _Record(model if any(map(folder.is_prediction, found)) else None, None, files)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
