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


def assign_clusters(
    df: DataFrame, vector: str, centres: DataFrame, *, metric: str | None = None
) -> DataFrame:
    """The rows, each with the ``cluster`` of its nearest centroid and its ``distance`` from that.

    ``centres`` is a result of :func:`kmeans`, which may have been saved and read back. ``metric``
    defaults to the one that they were trained with. A row with no score gets NULL in both columns.

    >>> assign_clusters(items, "v", centres).groupBy("cluster").count()
    """
    return call(
        "assign_clusters",
        df=frame("df", df),
        vector=text("vector", vector),
        centres=frame("centres", centres),
        metric=None if metric is None else text("metric", metric, '"l2" or "cosine"'),
    )
