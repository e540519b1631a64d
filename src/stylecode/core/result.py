"""What every result carries: its inputs, what was left out or assumed, and its signature."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from stylecode.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


@dataclass(frozen=True)
class Note:
    """Something that was left out, merged or assumed, and how often."""

    kind: str
    count: int
    message: str


@dataclass(frozen=True)
class Input:
    """One input, and which of its columns were read."""

    role: str
    name: str
    id_column: str
    code_columns: tuple[str, ...]
    encounters: int
    unread_columns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Result:
    inputs: tuple[Input, ...] = ()
    notes: tuple[Note, ...] = ()
    signature: str = f"stylecode:{VERSION}"

    def __init_subclass__(cls) -> None:
        """Every result has a short repr, in place of a dataclass's, and tables in a notebook."""

        def shown_by(function: str) -> object:  # imported on use: rendering builds on this module
            return lambda self: getattr(import_module("stylecode.render.display"), function)(self)

        for method, function in (("__repr__", "in_brief"), ("_repr_html_", "in_notebook")):
            setattr(cls, method, shown_by(function))

    def to_dict(self) -> Row:
        """The result as its JSON holds it."""
        whole: Row = _plain(self)
        basis = {field.name: whole.pop(field.name) for field in fields(Result)}
        return whole | basis

    def rows(self) -> list[Row]:
        """The main table of the result: by default its single figures, as one row."""
        figures = self.to_dict()
        del figures["signature"]
        return [flat(figures)]

    def to_frame(self) -> pd.DataFrame:
        """`rows()` as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.rows())

    def signed(self, **settings: object) -> Self:
        """Add to the signature the settings that are set."""
        parts = [
            f"{key}:{str(value).replace('|', '/')}"
            for key, value in settings.items()
            if value is not None
        ]
        return replace(self, signature="|".join([self.signature, *parts]))

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=self.notes + notes)

    def based_on(self, basis: Result) -> Self:
        """Put the inputs, notes and signature of `basis` before this result's own."""
        own = self.signature.split("|")[1:]
        return replace(
            self,
            inputs=basis.inputs + self.inputs,
            notes=basis.notes + self.notes,
            signature="|".join([basis.signature, *own]),
        )


def settings_of(signature: str) -> dict[str, str]:
    return {key: value for key, _, value in (part.partition(":") for part in signature.split("|"))}


def flat(record: object, prefix: str = "") -> Row:
    """A record's single figures under dotted keys, such as "sample.f1". Lists are left out."""
    row: Row = {}
    for key, value in _plain(record).items():
        if isinstance(value, dict):
            row |= flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list):
            row[prefix + key] = value
    return row


def _plain(value: Any) -> Any:
    """Dataclasses as dicts, less the fields that hold bulk detail, which have repr=False."""
    if is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value
