"""The alternatives for a matrix, each as one process: python usual_script.py NAME FILE.

Each prints the nine figures, and the seconds that they took once the arrays were in memory. None
checks its input or gives an interval.
"""

import json
import sys
import time

import numpy as np
import pandas as pd

THRESHOLD = 0.5


def arrays(path: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The truth, the scores and the labels in a trainer's file."""
    frame = pd.read_feather(path)
    labels = frame.columns.drop(["target", "_id"]).tolist()
    scores = np.ascontiguousarray(frame[labels].to_numpy())
    column, truth = {label: i for i, label in enumerate(labels)}, np.zeros(scores.shape, np.bool_)
    for row, codes in enumerate(frame["target"]):
        truth[row, [column[code] for code in codes]] = True
    return truth, scores, labels


def of_sets(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    chosen = scores >= THRESHOLD
    hits, both = (truth & chosen).sum(0), truth.sum(0) + chosen.sum(0)
    macro = np.mean(2 * hits[both > 0] / both[both > 0])
    return [2 * hits.sum() / both.sum(), macro, (truth == chosen).all(1).mean()]


def of_ranks(ordered: np.ndarray) -> list[float]:
    """From the truth, with each row in the order of its scores."""
    ordered = ordered[ordered.any(1)]
    rows, columns = np.nonzero(ordered)
    sizes = np.bincount(rows)
    hits_so_far = np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows)
    r_precision = np.bincount(rows, columns < sizes[rows]) / sizes
    average_precision = np.bincount(rows, hits_so_far / (columns + 1)) / sizes
    return [*(ordered[:, :k].mean() for k in (8, 15)), r_precision.mean(), average_precision.mean()]


def with_sklearn(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    """The usual script: AUC on the flattened matrix and on each column, and an argsort."""
    micro = roc_auc_score(truth.ravel(), scores.ravel())
    by_code = [roc_auc_score(truth[:, i], scores[:, i]) for i in np.flatnonzero(truth.any(0))]
    ordered = np.take_along_axis(truth, np.argsort(-scores), axis=1)
    return [micro, np.mean(by_code), *of_sets(truth, scores), *of_ranks(ordered)]


def with_torchmetrics(truth: np.ndarray, scores: np.ndarray) -> list[float]:
    """Its exact AUC, without validation, and torch's argsort for the ranks."""
    target, preds = torch.from_numpy(truth), torch.from_numpy(scores)
    used = target.any(0)
    micro = binary_auroc(preds.ravel(), target.ravel().long(), validate_args=False)
    macro = multilabel_auroc(
        preds[:, used], target[:, used].long(), int(used.sum()), validate_args=False
    )
    ordered = target.gather(1, preds.argsort(1, descending=True)).numpy()
    return [micro, macro, *of_sets(truth, scores), *of_ranks(ordered)]


if __name__ == "__main__":
    if sys.argv[1] == "sklearn":
        from sklearn.metrics import roc_auc_score
    else:
        import torch
        from torchmetrics.functional.classification import binary_auroc, multilabel_auroc
    given = arrays(sys.argv[2])[:2]
    start = time.perf_counter()
    figures = {"sklearn": with_sklearn, "torchmetrics": with_torchmetrics}[sys.argv[1]](*given)
    print(
        json.dumps({"figures": list(map(float, figures)), "seconds": time.perf_counter() - start})
    )
