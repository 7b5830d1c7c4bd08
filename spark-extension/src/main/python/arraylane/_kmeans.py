"""Clustering."""

from __future__ import annotations

from pyspark.sql import DataFrame

from arraylane._arguments import integer, require_frame, vector_name
from arraylane._session import require_functions


def kmeans(
    df: DataFrame, vector: str, k: int, *, metric: str = "l2", iterations: int = 20, seed: int = 0
) -> DataFrame:
    """The ``cluster``, ``centroid`` and ``size`` of each of ``k`` clusters of a vector column.

    ``metric`` is ``"l2"`` or ``"cosine"``. Rows with no score are in no cluster. Each action on the
    result clusters again, so cache it to use it twice.

    >>> centres = kmeans(items, "v", 100).cache()
    """
    require_frame("df", df)
    require_functions()
    if not isinstance(metric, str) or metric not in ("l2", "cosine"):
        raise ValueError(f'metric must be "l2" or "cosine", but is {metric!r}')
    for name, count in (("k", k), ("iterations", iterations)):
        if integer(name, count) < 1:
            raise ValueError(f"{name} must be at least 1, but is {count}")
    arguments = {
        "vector": vector_name(vector, df, "df"),
        "k": int(k),
        "metric": metric,
        "iterations": int(iterations),
        "seed": integer("seed", seed),
    }
    query = "SELECT * FROM kmeans(TABLE({rows}), :vector, :k, :metric, :iterations, :seed)"
    return df.sparkSession.sql(query, arguments, rows=df)
