"""Lets ``groupBy().avg("v")`` take a vector, which PySpark refuses before any extension sees it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from pyspark.sql import DataFrame, GroupedData
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType

from arraylane._pyspark import grouped_frame

_AGGREGATES = {"avg": F.avg, "mean": F.avg, "sum": F.sum}


def extend_grouped_data() -> None:
    """Only a call that names an array, and so would have failed, does anything new."""
    kinds: list[Any] = [GroupedData]
    # Importing Connect fails without its optional packages, and a client has done it already.
    if connect := sys.modules.get("pyspark.sql.connect.group"):
        kinds.append(connect.GroupedData)
    for kind in kinds:
        for name in _AGGREGATES:
            if not hasattr(getattr(kind, name), "takes_vectors"):
                setattr(kind, name, _taking_vectors(name, getattr(kind, name)))


def _taking_vectors(name: str, stock: Callable[..., DataFrame]) -> Callable[..., DataFrame]:
    @wraps(stock)
    def aggregate(self: Any, *cols: str) -> DataFrame:
        try:
            return stock(self, *cols)
        except Exception:
            fields = grouped_frame(self).select(*cols).schema.fields
            if not any(isinstance(field.dataType, ArrayType) for field in fields):
                raise
        result: DataFrame = self.agg(*map(_AGGREGATES[name], cols))
        return result

    aggregate.takes_vectors = True  # type: ignore[attr-defined]
    return aggregate
