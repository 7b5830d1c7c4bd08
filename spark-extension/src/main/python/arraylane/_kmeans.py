"""Clustering."""

from __future__ import annotations

from pyspark.sql import DataFrame

from arraylane._arguments import frame, integer, text
from arraylane._call import call


def kmeans(
    df: DataFrame, vector: str, k: int, *, metric: str = "l2", iterations: int = 20, seed: int = 0
) -> DataFrame:
    """The ``cluster``, ``centroid`` and ``size`` of each of ``k`` clusters of a vector column.

    ``metric`` is ``"l2"`` or ``"cosine"``. Rows with no score are in no cluster. Each action on the
    result clusters again, so cache it to use it twice.

    >>> centres = kmeans(items, "v", 100).cache()
    """
    return call(
        "kmeans",
        df=frame("df", df),
        vector=text("vector", vector),
        k=integer("k", k),
        metric=text("metric", metric, '"l2" or "cosine"'),
        iterations=integer("iterations", iterations),
        seed=integer("seed", seed),
    )
