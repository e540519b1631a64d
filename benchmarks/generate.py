"""Seeded synthetic codings: Zipf-distributed codes in mixed spellings. The codes are made up.

python generate.py '{"encounters": 110}' gold.csv pred.jsonl
"""

import json
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

FOLDER = Path(__file__).parents[1] / "build" / "bench"
PLAIN = pyarrow.csv.WriteOptions(quoting_style="none", include_header=False)
NOTE = 'Synthetic note, with "quotes", commas and\na second line. ' * 30


@dataclass(frozen=True)
class Data:
    encounters: int
    per_encounter: float = 14.5
    vocabulary: int = 8_000
    long_ids: bool = False
    shuffled: bool = False

    def file(self, coder: str, layout: str = "csv") -> Path:
        """The file of "gold", "second", "pred", "pred2" ... or "audit", written on first use."""
        name = "-".join(str(value) for value in list(vars(self).values())[:5])
        path = FOLDER / name / f"{coder}.{layout}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name("draft")
            WRITERS[layout](self._audit() if coder == "audit" else self._table(coder), draft)
            draft.rename(path)
        return path

    @cached_property
    def _spellings(self) -> pa.Array:
        """Each code dotted, then undotted, then in lower case."""
        rng = np.random.default_rng(0)
        numbers = rng.choice(24 * 100 * 110, self.vocabulary, replace=False).tolist()
        codes = [
            f"{'ABCDEFGHIJKLMNOPQRSTWXYZ'[n // 11_000]}{n // 110 % 100:02}."
            + (f"{n % 110:02}" if n % 110 < 100 else str(n % 10))
            for n in numbers
        ]
        return pa.array(codes + [c.replace(".", "") for c in codes] + [c.lower() for c in codes])

    def _draw(self, rng: np.random.Generator, mean: float, least: int) -> np.ndarray:
        """Keys of encounter * vocabulary + code."""
        weights = np.cumsum(1 / np.arange(5, self.vocabulary + 5))
        sizes = least + rng.poisson(mean - least, self.encounters)
        encounter = np.repeat(np.arange(self.encounters), sizes)
        code = np.searchsorted(weights, rng.random(len(encounter)) * weights[-1])
        return encounter * self.vocabulary + code

    def _keys(self, coder: str) -> np.ndarray:
        gold = self._draw(np.random.default_rng(1), self.per_encounter, 1)
        if coder == "gold":
            return gold
        rng = np.random.default_rng(list(coder.encode()))
        kept = 0.8 if coder == "second" else rng.uniform(0.55, 0.65)
        extra = self._draw(rng, max(1, self.per_encounter * (1 - kept)), 1)
        keys = np.concatenate([gold[rng.random(len(gold)) < kept], extra])
        return keys[np.lexsort((rng.random(len(keys)), keys // self.vocabulary))]

    def _rows(self, keys: np.ndarray, spelling: np.ndarray | int) -> pa.Table:
        numbers = 20_000_000 + np.random.default_rng(2).permutation(self.encounters * 7)
        ids = pa.array(numbers[: self.encounters]).cast(pa.string())
        if self.long_ids:
            ids = pc.binary_join_element_wise("7f3c9a2e-41d8-4b6a-9c05", ids, "enc", "-")
        codes = self._spellings.take(keys % self.vocabulary + spelling * self.vocabulary)
        return pa.table({"encounter_id": ids.take(keys // self.vocabulary), "code": codes})

    def _table(self, coder: str) -> pa.Table:
        keys, rng = self._keys(coder), np.random.default_rng([3, *coder.encode()])
        keys = rng.permutation(keys) if self.shuffled else keys
        return self._rows(keys, rng.choice(3, len(keys), p=[0.8, 0.15, 0.05]))

    def _audit(self) -> pa.Table:
        keys = np.union1d(self._keys("gold"), self._keys("second"))
        grades = np.random.default_rng(4).choice(3, len(keys), p=[0.75, 0.2, 0.05])
        verdicts = pa.array(["required", "optional", "wrong"]).take(grades)
        return self._rows(keys, 0).append_column("verdict", verdicts)


def _csv(table: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        file.write(",".join(table.column_names).encode() + b"\n")
        pyarrow.csv.write_csv(table, file, PLAIN)


def _lists(table: pa.Table) -> tuple[pa.Array, pa.Array]:
    grouped = table.group_by("encounter_id", use_threads=False).aggregate([("code", "list")])
    return grouped["encounter_id"].combine_chunks(), grouped["code_list"].combine_chunks()


def _list_cells(table: pa.Table, path: Path) -> None:
    ids, lists = _lists(table)
    _csv(pa.table({"encounter_id": ids, "codes": pc.binary_join(lists, ";")}), path)


def _with_notes(table: pa.Table, path: Path) -> None:
    ids, lists = _lists(table)
    notes = pc.binary_join_element_wise(ids, NOTE, " ")
    columns = {"encounter_id": ids, "note": notes, "codes": pc.binary_join(lists, ";")}
    pyarrow.csv.write_csv(pa.table(columns), path)


def _wide(table: pa.Table, path: Path) -> None:
    ids, lists = _lists(table)
    width = pc.max(pc.list_value_length(lists)).as_py()
    padded = pc.list_slice(lists, 0, width, return_fixed_size_list=True)
    slots = {f"DX{i + 1}": pc.list_element(padded, i) for i in range(width)}
    _csv(pa.table({"encounter_id": ids, **slots}), path)


def _jsonl(table: pa.Table, path: Path) -> None:
    rows = zip(*(column.to_pylist() for column in _lists(table)), strict=True)
    path.write_text("".join(json.dumps({"encounter_id": i, "codes": c}) + "\n" for i, c in rows))


def _with_patients(table: pa.Table, path: Path) -> None:
    """About three visits a patient, over twelve months."""
    number = pc.dictionary_encode(table["encounter_id"].combine_chunks()).indices.to_numpy()
    months = pa.array([f"2026-{month:02}" for month in range(1, 13)]).take(number % 12)
    _csv(
        table.append_column("mrn", pa.array(700_000 + number // 3)).append_column("month", months),
        path,
    )


def _claims(table: pa.Table, path: Path) -> None:
    """Numbered lines. An encounter's last is a visit, and every ninth a procedure with units."""
    number = pc.dictionary_encode(table["encounter_id"].combine_chunks()).indices.to_numpy()
    line = np.arange(len(number)) - np.searchsorted(number, number) + 1
    is_visit, rng = np.diff(number, append=-1) != 0, np.random.default_rng(len(number))
    is_procedure = ~is_visit & (line % 9 == 0)
    cpt = np.where(is_visit, 99213 + rng.binomial(1, 0.2, len(line)), 20600 + number % 50 + line)
    codes = pc.if_else(is_visit | is_procedure, pa.array(cpt).cast("string"), table["code"])
    modifiers = pa.array(["", "25"]).take((is_visit & (rng.random(len(line)) < 0.2)).astype("i1"))
    units = pa.array(1 + rng.binomial(1, 0.1, len(line)), mask=~is_procedure)
    columns = {"seq_num": line, "code": codes, "modifier": modifiers, "units": units}
    _csv(pa.table({"encounter_id": table["encounter_id"], **columns}), path)


WRITERS = {
    "csv": _csv,
    "list.csv": _list_cells,
    "wide.csv": _wide,
    "notes.csv": _with_notes,
    "patients.csv": _with_patients,
    "claims.csv": _claims,
    "parquet": pyarrow.parquet.write_table,
    "jsonl": _jsonl,
}


if __name__ == "__main__":
    data = Data(**json.loads(sys.argv[1]))
    for name in sys.argv[2:]:
        print(data.file(*name.split(".", 1)))
