"""Lance's IVF_RQ at its best, and the judge of an index's answers. The metric is the cosine."""

from __future__ import annotations

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from benchmark_tables import column

K = 10
# Every 50th row is a query, and every 20th query is judged.
QUERY_STRIDE = 50
JUDGED_STRIDE = 20 * QUERY_STRIDE
PROBES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


def write_queries(folder: str, target: str) -> list[list[float]]:
    """Returns twenty of them."""
    table = pq.read_table(folder, columns=["id", "v"])
    Path(target).mkdir()
    pq.write_table(table.take(np.arange(0, len(table), QUERY_STRIDE)), f"{target}/queries.parquet")
    return [table["v"][row].as_py() for row in range(JUDGED_STRIDE, len(table), len(table) // 20)]


def write_tenth(folder: str, target: str) -> None:
    """Every tenth row of each file."""
    Path(target).mkdir()
    for file in Path(folder).glob("*.parquet"):
        table = pq.read_table(file)
        pq.write_table(table.take(np.arange(0, len(table), 10)), f"{target}/{file.name}")


@cache
def _exact(folder: str) -> tuple[Any, Any]:
    """The unit vectors, and each judged query's least score among its nearest."""
    vectors = column(folder, "v")
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    blocks = np.array_split(vectors[::JUDGED_STRIDE], 10)
    least = [np.partition(block @ vectors.T, -K, axis=1)[:, -K] for block in blocks]
    return vectors, np.concatenate(least)


def recall(folder: str, pairs: list[list[int]]) -> float:
    """Of the judged queries' pairs, each a query's id and a row's."""
    vectors, least = _exact(folder)
    left, right = np.array(pairs).T
    scores = np.einsum("ij,ij->i", vectors[left], vectors[right])
    return float(np.sum(scores >= least[left // JUDGED_STRIDE] - 1e-6) / (K * len(least)))


def ivf_rq(folder: str, target: str, wanted: float) -> dict[str, Any]:
    """With the fewest probes for the recall. A batch's time is scaled from the judged queries."""
    os.environ["LANCE_CPU_THREADS"] = "2"
    import lance

    started = perf_counter()
    table = lance.write_dataset(pq.read_table(folder, columns=["id", "v"]), target)
    partitions = round(math.sqrt(table.count_rows()))
    table.create_index("v", "IVF_RQ", metric="cosine", num_partitions=partitions)
    building = perf_counter() - started
    vectors = _exact(folder)[0]
    judged = range(0, len(vectors), JUDGED_STRIDE)

    def search(query: int, probes: int) -> list[list[int]]:
        nearest = {"column": "v", "q": vectors[query], "k": K, "refine_factor": 5}
        found = table.to_table(columns=["id", "_distance"], nearest={**nearest, "nprobes": probes})
        return [[query, row] for row in found["id"].to_pylist()]

    def batch(probes: int) -> tuple[float, float]:
        started = perf_counter()
        with ThreadPoolExecutor(2) as threads:
            found = list(threads.map(lambda query: search(query, probes), judged))
        seconds = perf_counter() - started
        return seconds, recall(folder, [pair for pairs in found for pair in pairs])

    probes = next((each for each in PROBES if batch(each)[1] >= wanted), PROBES[-1])
    seconds, reached = min(batch(probes) for _ in range(2))
    single = []
    for query in judged[:50]:
        started = perf_counter()
        search(query, probes)
        single.append(perf_counter() - started)
    return {
        "build": building,
        "batch": seconds * JUDGED_STRIDE / QUERY_STRIDE,
        "one": float(np.median(single)),
        "note": f"{probes} probes, recall {reached:.3f}",
    }
