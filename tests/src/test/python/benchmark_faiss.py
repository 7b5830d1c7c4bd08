"""Faiss at its best, on vectors that are already in memory."""

from __future__ import annotations

import math
import os
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from benchmark_tables import Run, Search, best_of_three, column, inertia

# The wheel's own OpenBLAS takes a new processor for an old one. It reads this as it is loaded.
_CPU = Path("/proc/cpuinfo")
_FLAGS = _CPU.read_text().split() if _CPU.exists() else []
if "avx2" in _FLAGS:
    os.environ.setdefault("OPENBLAS_CORETYPE", "SkylakeX" if "avx512f" in _FLAGS else "Haswell")

import faiss

# The least that Faiss advises. Its default of 256 would make training most of the time.
TRAINING_ROWS_PER_LIST = 40
# FastScan's 4-bit codes choose so many candidates for each match, and exact scores decide.
RESCORED_PER_MATCH = 6
# Queries are independent, so the time of a larger search is in proportion.
TIMED_QUERIES = 100_000


class Trial(NamedTuple):
    estimated_seconds: float
    lists: int
    probes: int


def keyed(search: dict[str, Any]) -> Run:
    """A flat index for each key. The best of three runs."""
    judged = Search(**search)
    keys = column(judged.folder, "key")
    neighbours = np.empty((judged.rows, judged.k), dtype=np.int64)
    times = []
    for _ in range(3):
        started = perf_counter()
        for key in np.unique(keys):
            ids = np.flatnonzero(keys == key)
            group = judged.vectors[ids]
            found = faiss.knn(group, group, judged.k, faiss.METRIC_INNER_PRODUCT)[1]
            neighbours[ids] = np.where(found < 0, -1, ids[found])
        times.append(perf_counter() - started)
    return Run(min(times), judged.recall_of_lists(neighbours[judged.sample]))


def hamming(folder: str, k: int) -> Run:
    """Answers with the sum of the distances."""
    bits = np.packbits(column(folder, "v") > 0, axis=1)
    index: Any = faiss.IndexBinaryFlat(8 * bits.shape[1])
    index.add(bits)
    return best_of_three(lambda: int(index.search(bits, k)[0].sum()))


def ivf(search: dict[str, Any], recall: float) -> Run:
    """FastScan, built and searched with its best list count and fewest probes for the recall."""
    return _ivf(Search(**search), recall)


@cache
def _ivf(search: Search, recall: float) -> Run:
    best = _best_trial(search, recall)
    index, building = _index(search, best.lists)
    faiss.extract_index_ivf(index).nprobe = best.probes
    queries = search.vectors[:TIMED_QUERIES]
    started = perf_counter()
    index.search(queries, search.k)
    searching = (perf_counter() - started) * search.rows / len(queries)
    note = f"{best.lists} lists, {best.probes} probes, built in {building:.1f} s"
    if len(queries) < search.rows:
        note += f", search time scaled from {len(queries):,} rows"
    return Run(building + searching, _sampled(search, index, best.probes)[1], note)


def _best_trial(search: Search, recall: float) -> Trial:
    """Halves or doubles the list count for as long as that helps."""
    most = search.rows // TRAINING_ROWS_PER_LIST
    start = min(2 ** round(math.log2(2 * math.sqrt(search.rows))), most)
    best = _trial(search, start, recall)
    for factor in (2, 0.5):
        while 1 <= (lists := int(best.lists * factor)) <= most:
            # Building takes at least twice as long with twice the lists.
            if factor * _index(search, best.lists)[1] > best.estimated_seconds:
                break
            trial = _trial(search, lists, recall)
            if trial >= best:
                break
            best = trial
        if best.lists != start:
            break
    return best


def _trial(search: Search, lists: int, recall: float) -> Trial:
    index, building = _index(search, lists)
    too_few, enough = 0, 1
    while enough < lists and _sampled(search, index, enough)[1] < recall:
        too_few, enough = enough, min(2 * enough, lists)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        if _sampled(search, index, middle)[1] < recall:
            too_few = middle
        else:
            enough = middle
    # numpy's threads spin for a while after a product, so the first of these may be slowed.
    seconds = min(_sampled(search, index, enough)[0] for _ in range(2))
    return Trial(building + seconds * search.stride, lists, enough)


def _sampled(search: Search, index: Any, probes: int) -> tuple[float, float]:
    """The seconds and the recall of a search for the sample alone."""
    faiss.extract_index_ivf(index).nprobe = probes
    queries = search.vectors[search.sample]
    started = perf_counter()
    neighbours = index.search(queries, search.k)[1]
    return perf_counter() - started, search.recall_of_lists(neighbours)


@cache
def _index(search: Search, lists: int) -> tuple[Any, float]:
    """With the seconds that it took to build."""
    vectors = search.vectors
    metric = faiss.METRIC_L2 if search.score == "l2" else faiss.METRIC_INNER_PRODUCT
    started = perf_counter()
    size = vectors.shape[1]
    index: Any = faiss.index_factory(size, f"IVF{lists},PQ{size // 2}x4fs,RFlat", metric)
    index.k_factor = RESCORED_PER_MATCH
    faiss.extract_index_ivf(index).cp.max_points_per_centroid = TRAINING_ROWS_PER_LIST
    index.train(vectors)
    index.add(vectors)
    return index, perf_counter() - started


def kmeans(folder: str, clusters: int, iterations: int) -> Run:
    """With Faiss's default sample of 256 rows for each cluster. Answers with the inertia."""
    vectors = column(folder, "v")
    started = perf_counter()
    model = faiss.Kmeans(vectors.shape[1], clusters, niter=iterations)
    model.train(vectors)
    return Run(perf_counter() - started, inertia(folder, model.centroids))
