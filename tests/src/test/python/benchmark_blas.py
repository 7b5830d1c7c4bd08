"""numpy's bare matrix product, in memory: the limit for brute force."""

from __future__ import annotations

from functools import cache
from time import perf_counter

import numpy as np
import pyarrow.parquet as pq
from benchmark_tables import ROUNDING, Array, Run, column

BLOCK = 2000


def knn(folder: str, queries: int, rows: int) -> Run:
    """Times the product of the first rows. Answers with the sum of each query's ten best ids."""
    vectors = _first_rows(folder, rows)
    scores = vectors[:queries] @ vectors.T
    started = perf_counter()
    np.matmul(vectors[:queries], vectors.T, out=scores)
    return Run(perf_counter() - started, int(np.argpartition(scores, -10)[:, -10:].sum()))


@cache
def _first_rows(folder: str, rows: int) -> Array:
    table = pq.read_table(folder, columns=["id", "v"], filters=[("id", "<", rows)]).sort_by("id")
    return np.asarray(table["v"].combine_chunks().flatten()).reshape(len(table), -1)


@cache
def all_pairs(folder: str, bound: float) -> dict[str, object]:
    """Times the product of a table with itself.

    Also counts the pairs that reach the bound, and the rows that match an earlier one. Rounding
    makes each count a range.
    """
    vectors = column(folder, "v")
    buffer = np.ones((BLOCK, len(vectors)), dtype=np.float32)
    seconds = 0.0
    pairs, duplicates = [0, 0], [0, 0]
    for first in range(0, len(vectors), BLOCK):
        block = vectors[first : first + BLOCK]
        started = perf_counter()
        scores = np.matmul(block, vectors.T, out=buffer[: len(block)])
        seconds += perf_counter() - started
        later, earlier = np.nonzero(scores[:, : first + BLOCK] >= bound - ROUNDING)
        for end, least in enumerate([bound + ROUNDING, bound - ROUNDING]):
            matched = later[(earlier < first + later) & (scores[later, earlier] >= least)]
            pairs[end] += len(matched)
            duplicates[end] += len(np.unique(matched))
    return {"seconds": seconds, "pairs": pairs, "duplicates": duplicates}
