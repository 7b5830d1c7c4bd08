"""Arraylane's Python call `deduplicate`, and numpy's answers for it and for retrieval."""

from __future__ import annotations

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from benchmark_tables import ROUNDING, Array, column

PACKAGE = Path(__file__).parents[4] / "spark-extension/src/main/python"
BLOCK = 1000
# A query has seen so many of its nearest rows, which is the hard case for an exclusion.
SEEN = 20


def deduplicate(folder: str, bound: float, jar: str, heap: str, rounds: int) -> dict[str, float]:
    """Times the call in a process of its own, so that the first run is that of a fresh JVM."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, kept = process.submit(_timed, folder, bound, jar, heap, rounds).result()
    vectors = column(folder, "v")
    is_kept = np.isin(np.arange(len(vectors)), kept)
    survivors = np.flatnonzero(is_kept)
    for rows in _blocks(len(vectors)):
        scores = vectors[rows] @ vectors[survivors].T
        nearest = np.where(survivors < rows[:, None], scores, -1).max(axis=1)
        is_right = np.where(is_kept[rows], nearest < bound + ROUNDING, nearest > bound - ROUNDING)
        if not is_right.all():
            raise AssertionError(f"These rows break the rule: {rows[~is_right]}")
    return {"first": seconds[0], "best": min(seconds), "removed": len(vectors) - len(kept)}


def _timed(
    folder: str, bound: float, jar: str, heap: str, rounds: int
) -> tuple[list[float], list[int]]:
    sys.path.insert(0, str(PACKAGE))
    import arraylane
    from pyspark.sql import SparkSession
    from pyspark.sql import functions as F

    builder = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", heap)
        .config("spark.jars", jar)
        .config("spark.sql.extensions", "io.arraylane.ArraylaneExtensions")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
    )
    with builder.getOrCreate() as spark:
        texts = spark.read.parquet(folder)
        seconds = []
        for _ in range(1 + 2 * rounds):
            started = perf_counter()
            kept = arraylane.deduplicate(texts, "v", similarity=bound, order_by="id")
            ids = kept.agg(F.collect_list("id")).collect()[0][0]
            seconds.append(perf_counter() - started)
        return seconds, ids


def write_seen(folder: str, queries: int, path: str) -> None:
    vectors = column(folder, "v")
    queries = min(queries, len(vectors))
    items = [
        np.argpartition(vectors[rows] @ vectors.T, -SEEN)[:, -SEEN:].ravel()
        for rows in _blocks(queries)
    ]
    seen = {"query": np.repeat(np.arange(queries), SEEN), "item": np.concatenate(items)}
    pq.write_table(pa.table(seen), path)


def score_sum(folder: str, queries: int, stride: int, k: int, form: str) -> float:
    """Of the matches of each ``stride``-th query."""
    vectors = column(folder, "v")
    scores = vectors[:queries:stride] @ vectors.T
    groups = [scores]
    if form == "exclude":
        groups = [np.sort(scores)[:, :-SEEN]]
    elif form == "per":
        groups = [scores[:, category::7] for category in range(7)]
    elif form == "distinct-by":
        groups = [np.maximum.reduceat(scores, np.arange(0, len(vectors), 5), axis=1)]
    return float(sum(np.sort(group)[:, -k:].sum(dtype=np.float64) for group in groups))


def _blocks(count: int) -> list[Array]:
    return [np.arange(first, min(first + BLOCK, count)) for first in range(0, count, BLOCK)]
