"""The alternatives, each as one process: python rivals.py NAME GOLD PRED.

NLTK prints alpha, and the others sample, micro and macro F1. None checks its input or gives an
interval.
"""

import json
import sys
from pathlib import Path


def with_sklearn(gold_path: str, pred_path: str) -> list[float]:
    """The usual script: pandas, a sparse indicator matrix, and scikit-learn's metrics."""
    import pandas as pd
    from sklearn.metrics import f1_score
    from sklearn.preprocessing import MultiLabelBinarizer

    def read(path: str) -> pd.Series:
        rows = pd.read_csv(path, dtype=str)
        rows["code"] = rows["code"].str.strip().str.upper().str.replace(".", "", regex=False)
        return rows.groupby("encounter_id")["code"].agg(set)

    gold, pred = read(gold_path), read(pred_path).to_dict()
    gold, pred = gold.tolist(), [pred.get(key, set()) for key in gold.index]
    binarizer = MultiLabelBinarizer(sparse_output=True).fit(gold + pred)
    truth, guess = binarizer.transform(gold), binarizer.transform(pred)
    averages = ("samples", "micro", "macro")
    return [f1_score(truth, guess, average=each, zero_division=0) for each in averages]


def with_polars(gold_path: str, pred_path: str) -> list[float]:
    """Streaming, with categoricals packed into one sorted key. Only distinct codes are cleaned."""
    import polars as pl

    schema = {
        "encounter_id": pl.Categorical(pl.Categories("ids")),
        "code": pl.Categorical(pl.Categories("codes")),
    }
    scans = [pl.scan_csv(path, schema=schema) for path in (gold_path, pred_path)]
    gold, pred = pl.collect_all(scans, engine="streaming")
    spellings = pl.concat([gold["code"].unique(), pred["code"].unique()]).unique()
    cleaned = spellings.cast(pl.String).str.strip_chars().str.to_uppercase()
    number = cleaned.str.replace(".", "", literal=True).rank("dense").cast(pl.UInt64)
    physical = spellings.to_physical()
    lookup = pl.zeros(physical.max() + 1, pl.UInt64, eager=True).scatter(physical, number)

    def keys(rows: pl.DataFrame, side: int) -> pl.Series:
        encounter = rows["encounter_id"].to_physical().cast(pl.UInt64)
        return encounter * 2**21 + lookup.gather(rows["code"].to_physical()) * 2 + side

    key = pl.col("key")
    pairs = (
        pl.DataFrame({"key": pl.concat([keys(gold, 0), keys(pred, 1)]).sort()})
        .lazy()
        .filter(key.ne_missing(key.shift()))
        .select(
            encounter=(key // 2**21).cast(pl.UInt32),
            code=(key % 2**21 // 2).cast(pl.UInt32),
            is_gold=key % 2 == 0,
            hit=(key // 2).eq_missing(key.shift() // 2),
        )
        .collect()
        .lazy()
    )
    f1 = (2 * pl.col("hit").sum() / pl.len()).alias("f1")
    sample = pairs.group_by("encounter").agg(f1, pl.col("is_gold").any()).filter("is_gold")
    macro = pairs.group_by("code").agg(f1)
    queries = [sample.select(pl.mean("f1")), pairs.select(f1), macro.select(pl.mean("f1"))]
    return [frame.item() for frame in pl.collect_all(queries, engine="streaming")]


def with_duckdb(gold_path: str, pred_path: str) -> list[float]:
    """One query, with grouping sets."""
    import duckdb

    def scan(path: str, side: int) -> str:
        columns = "{'encounter_id': 'VARCHAR', 'code': 'VARCHAR'}"
        quoted = path.replace("'", "''")
        return (
            f"SELECT encounter_id, upper(replace(trim(code), '.', '')) AS code, {side} AS side "
            f"FROM read_csv('{quoted}', header = true, auto_detect = false, columns = {columns})"
        )

    query = f"""
        WITH pairs AS (
            SELECT encounter_id, code, bit_or(side::TINYINT) AS sides
            FROM ({scan(gold_path, 1)} UNION ALL {scan(pred_path, 2)}) GROUP BY ALL
        ), scores AS (
            SELECT grouping(encounter_id, code) AS level,
                   2 * count_if(sides = 3) / (count(*) + count_if(sides = 3)) AS f1
            FROM pairs GROUP BY GROUPING SETS ((encounter_id), (), (code))
        )
        SELECT avg(f1) FILTER (level = 1), avg(f1) FILTER (level = 3), avg(f1) FILTER (level = 2)
        FROM scores
    """
    duckdb.sql("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    return list(duckdb.sql(query).fetchall()[0])


def with_nltk(*paths: str) -> float:
    """Krippendorff's alpha with the MASI distance."""
    from nltk.metrics import AnnotationTask, masi_distance

    sets: dict[tuple[str, str], set[str]] = {}
    for path in paths:
        for line in Path(path).read_text().splitlines()[1:]:
            key, code = line.split(",")
            sets.setdefault((path, key), set()).add(code.upper().replace(".", ""))
    data = [(coder, key, frozenset(codes)) for (coder, key), codes in sets.items()]
    return AnnotationTask(data, masi_distance).alpha()


if __name__ == "__main__":
    print(json.dumps(globals()[f"with_{sys.argv[1]}"](*sys.argv[2:])))
