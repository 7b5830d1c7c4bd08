"""Clustering."""

from __future__ import annotations

import operator

from pyspark.sql import DataFrame


def kmeans(
    df: DataFrame, vector: str, k: int, *, metric: str = "l2", iterations: int = 20, seed: int = 0
) -> DataFrame:
    """The ``cluster``, ``centroid`` and ``size`` of each of ``k`` clusters of a vector column.

    ``metric`` is ``"l2"`` or ``"cosine"``. Rows with no score are in no cluster. Each action on the
    result clusters again, so cache it to use it twice.

    >>> centres = kmeans(items, "v", 100).cache()
    """
    if not isinstance(vector, str):
        raise TypeError(f"vector must be a column's name, but is {type(vector).__name__}")
    arguments = {
        "vector": vector,
        "k": operator.index(k),
        "metric": metric,
        "iterations": operator.index(iterations),
        "seed": operator.index(seed),
    }
    query = "SELECT * FROM kmeans(TABLE({rows}), :vector, :k, :metric, :iterations, :seed)"
    return df.sparkSession.sql(query, arguments, rows=df)
