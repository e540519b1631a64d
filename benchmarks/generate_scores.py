"""Seeded synthetic scores of a classifier, as trainers save them. The codes are made up.

python generate_scores.py matrix|long ENCOUNTERS CODES
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
from generate import FOLDER, PLAIN

PER_ENCOUNTER = 16


def labels_of(codes: int) -> np.ndarray:
    """In the order that breaks ties, so that the rivals' stable sorts break them alike."""
    return np.array([f"{chr(65 + i // 1000)}{i // 10 % 100:02}.{i % 10}" for i in range(codes)])


def classified(encounters: int, codes: int) -> tuple[np.ndarray, np.ndarray]:
    """Zipf-distributed gold codes, and the probabilities of a calibrated model that sees noise."""
    rng = np.random.default_rng(0)
    weights = rng.permutation((np.arange(codes) + 10.0) ** -1.3)
    prior = (PER_ENCOUNTER * weights / weights.sum()).astype(np.float32)
    truth = rng.random((encounters, codes), np.float32) < prior
    evidence = rng.standard_normal((encounters, codes), np.float32) + np.float32(2.5) * truth
    odds = prior / (1 - prior) * np.exp(2.5 * evidence - 2.5**2 / 2)
    return truth, odds / (1 + odds)


def matrix(folder: Path, encounters: int, codes: int) -> None:
    (truth, scores), labels = classified(encounters, codes), labels_of(codes)
    columns = dict(zip(labels.tolist(), np.ascontiguousarray(scores.T), strict=True))
    columns["target"] = [labels[row].tolist() for row in truth]
    columns["_id"] = np.arange(encounters) + 100_000
    pyarrow.feather.write_feather(pa.table(columns), folder / "predictions.feather")


def long(folder: Path, encounters: int, candidates: int) -> None:
    """Each encounter's best candidates, best first."""
    (truth, scores), labels = classified(encounters, 8_000), pa.array(labels_of(8_000))
    best = np.argsort(-scores)[:, :candidates]
    rows, columns = np.nonzero(truth)
    gold = {"encounter_id": rows, "code": labels.take(columns)}
    pred = {
        "encounter_id": np.repeat(np.arange(encounters), candidates),
        "code": labels.take(best.ravel()),
        "score": np.take_along_axis(scores, best, axis=1).ravel(),
    }
    for name, table in (("gold", gold), ("pred", pred)):
        with (folder / f"{name}.csv").open("wb") as file:
            file.write(",".join(table).encode() + b"\n")
            pyarrow.csv.write_csv(pa.table(table), file, PLAIN)


if __name__ == "__main__":
    done = FOLDER / "-".join(sys.argv[1:])
    if not done.exists():
        (draft := FOLDER / "draft").mkdir(parents=True, exist_ok=True)
        {"matrix": matrix, "long": long}[sys.argv[1]](draft, *map(int, sys.argv[2:]))
        draft.rename(done)
    print(*sorted(done.iterdir()), sep="\n")
