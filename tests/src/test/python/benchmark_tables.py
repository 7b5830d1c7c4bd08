"""The benchmark's tables in memory, and the exact answers that every engine is judged by."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Array = NDArray[Any]

# What FLOAT rounding may do to a score, as a share of the greatest squared norm.
ROUNDING = 1e-5
FILES = 4


class Run(NamedTuple):
    """A peer's time, and a figure of its answer."""

    seconds: float
    answer: float = 0
    note: str = ""


def best_of_three(job: Callable[[], float]) -> Run:
    runs = []
    for _ in range(3):
        started = perf_counter()
        answer = job()
        runs.append(Run(perf_counter() - started, answer))
    return min(runs)


@cache
def column(folder: str, name: str) -> Array:
    """In the order of the ids, which are the row numbers."""
    values = pq.read_table(folder, columns=[name])[name].combine_chunks()
    found: Array = np.asarray(values.flatten() if name == "v" else values)
    return found.reshape(len(values), -1) if name == "v" else found


def count(folder: str) -> int:
    return len(column(folder, "id"))


@dataclass(frozen=True)
class Search:
    """A self-join of a table's first ``rows`` rows, judged on each ``stride``-th of them.

    ``score`` is ``l2``, ``product``, ``keyed`` or ``composite``.
    """

    folder: str
    rows: int
    stride: int
    score: str
    k: int

    @property
    def vectors(self) -> Array:
        return column(self.folder, "v")[: self.rows]

    @property
    def sample(self) -> Array:
        return np.arange(0, self.rows, self.stride)

    def recall(self, left: Array, right: Array) -> float:
        """The share of the sample's neighbours among these pairs. Any row of a tie will do."""
        cutoffs, wanted = _cutoffs(self)
        left, right = np.unique(np.stack([left, right])[:, right >= 0], axis=1)
        products = np.einsum("ij,ij->i", self.vectors[left], self.vectors[right])
        slack = ROUNDING * _squares(self).max()
        hits = self.scores(products, left, right) >= cutoffs[left // self.stride] - slack
        return float(hits.sum() / wanted)

    def recall_of_lists(self, neighbours: Array) -> float:
        """Of a row of neighbours for each row of the sample."""
        return self.recall(np.repeat(self.sample, self.k), neighbours.ravel())

    def scores(self, products: Array, left: Array, right: Array) -> Array:
        """The greatest is nearest."""
        if self.score == "l2":
            products = 2 * products - _squares(self)[right]
        elif self.score == "composite":
            products = 0.8 * products + 0.2 * column(self.folder, "pop")[right]
        elif self.score == "keyed":
            keys = column(self.folder, "key")
            products = np.where(keys[left] == keys[right], products, -np.inf)
        return products


@cache
def _squares(search: Search) -> Array:
    squares: Array = np.einsum("ij,ij->i", search.vectors, search.vectors)
    return squares


@cache
def _cutoffs(search: Search) -> tuple[Array, int]:
    """The score of each sampled row's last neighbour, and how many neighbours they have in all."""
    blocks = []
    for left in np.array_split(search.sample, 10):
        products = search.vectors[left] @ search.vectors.T
        scores = search.scores(products, left[:, None], np.arange(search.rows))
        blocks.append(np.partition(scores, -search.k)[:, -search.k :].copy())
    best = np.concatenate(blocks)
    found = np.isfinite(best)
    return np.where(found, best, np.inf).min(axis=1), int(found.sum())


def recall(search: dict[str, Any], pairs: list[int]) -> float:
    """Of pairs given as ``left * rows + right``."""
    judged = Search(**search)
    return judged.recall(*np.divmod(np.array(pairs), judged.rows))


def inertia(folder: str, centroids: Any) -> float:
    """The sum, over every seventh row, of the squared distance to the nearest centroid."""
    centres = np.asarray(centroids, dtype=np.float32)
    halves = np.square(centres).sum(axis=1) / 2
    total = 0.0
    for block in np.array_split(column(folder, "v")[::7], 100):
        nearest = (block @ centres.T - halves).max(axis=1)
        total += float(np.square(block).sum(dtype=np.float64) - 2 * nearest.sum(dtype=np.float64))
    return total


def write_gaussian(folder: str, rows: int, size: int) -> None:
    """With pyarrow's defaults: dictionary pages that fall to PLAIN in mid-chunk."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    for part in range(FILES):
        values = random.standard_normal(rows // FILES * size, dtype=np.float32)
        vectors = pa.FixedSizeListArray.from_arrays(values, size)
        pq.write_table(pa.table({"v": vectors}), Path(folder, f"part-{part}.parquet"))
    Path(folder, "_SUCCESS").touch()
