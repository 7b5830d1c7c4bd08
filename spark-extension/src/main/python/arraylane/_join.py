"""The nearest-neighbour join."""

from __future__ import annotations

import operator

from pyspark.sql import Column, DataFrame

from arraylane._session import is_classic, java_api
from arraylane.functions import nearest_by


def nearest_join(
    left: DataFrame, right: DataFrame, k: int, by: Column, how: str = "inner"
) -> DataFrame:
    """Each left row beside its ``k`` nearest right rows, exactly.

    ``by`` is a distance (the least is nearest) or a similarity (the greatest is) of a vector from
    each side. A pair whose score is NULL is dropped. With ``how="left"``, a left row that has no
    match is kept.

    >>> nearest_join(queries, items, 10, array_cosine_similarity(queries.v, items.v))
    """
    spark = left.sparkSession
    if not is_classic(spark):
        return left.join(right, nearest_by(by, k), how)
    joined = java_api(spark).nearestJoin(left._jdf, right._jdf, operator.index(k), by._jc, how)
    return DataFrame(joined, spark)
