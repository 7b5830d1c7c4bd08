"""De-duplication: a row goes if an earlier row is within a threshold."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from arraylane import _arguments as arguments
from arraylane._arguments import named
from arraylane._join import search
from arraylane._session import is_classic, java_api

# Working columns, which the result does not have.
_ORDER, _VECTOR_HASH, _ROW_HASH, _COPY = (
    f"__duplicate_{x}" for x in ("order", "vector", "row", "copy")
)


def deduplicate(
    df: DataFrame,
    vector: str,
    *,
    similarity: float | None = None,
    distance: float | None = None,
    order_by: Column | str | Sequence[Column | str],
    on: str | Sequence[str] | None = None,
    recall: float | None = None,
) -> DataFrame:
    """The rows that have no earlier row within the threshold. Rows with no score stay.

    :param vector: the name of the vectors' column
    :param similarity: the least cosine similarity of a duplicate
    :param distance: in place of that, its greatest Euclidean distance
    :param order_by: what makes a row earlier, as for ``DataFrame.orderBy``. Ties are settled by the
        rows' contents, and of equal rows exactly one stays
    :param on: names of columns in which a duplicate must be equal
    :param recall: the share of the matching pairs to find; without it, the result is exact

    >>> deduplicate(texts, "v", similarity=0.95, order_by=texts.quality.desc())
    """
    rule = _Rule(df, vector, similarity, distance, order_by, on, recall)
    within = rule.within(rule.score)
    if rule.recall:
        within = F.call_function("approx_within", rule.score, rule.bound, *rule.recall)
    stay = rule.originals.join(rule.earlier_rows, within & rule.may_match, "left_anti")
    return stay.drop(*rule.working)


def duplicates(
    df: DataFrame,
    vector: str,
    *,
    similarity: float | None = None,
    distance: float | None = None,
    order_by: Column | str | Sequence[Column | str],
    on: str | Sequence[str] | None = None,
    recall: float | None = None,
) -> DataFrame:
    """The rows that :func:`deduplicate` drops, each once, beside the nearest earlier row.

    That row's columns have the suffix ``_right``. Those in ``on`` are not repeated.
    """
    rule = _Rule(df, vector, similarity, distance, order_by, on, recall)
    nearest = F.call_function("nearest_by", rule.score, F.lit(1), *rule.recall)
    condition = nearest & rule.within(rule.score) & rule.may_match
    pairs = search(rule.numbered, rule.earlier_rows, condition, "inner")
    return pairs.drop(*rule.working, *(rule.right[name] for name in rule.working + rule.keys))


class _SortKey(NamedTuple):
    value: Column
    ascending: bool = True
    nulls_first: bool = True


class _Rule:
    """The two sides of the self-join, and its conditions.

    Rows with the very same vector are numbered first, by a sort. Only the first of them can stay,
    or is needed as an earlier row, so a million copies cost the join no more than one.
    """

    def __init__(
        self,
        df: DataFrame,
        vector: str,
        similarity: float | None,
        distance: float | None,
        order_by: object,
        on: object,
        recall: float | None,
    ) -> None:
        arguments.require_frame("df", df)
        vector = arguments.vector_name(vector, df, "df")
        self.keys = [arguments.column_name("on", key, df, "df") for key in arguments.as_list(on)]
        self.recall = arguments.recall_arguments(recall)
        self.bound = F.lit(_bound(similarity, distance))
        self._is_similarity = similarity is not None
        function = "array_cosine_similarity" if self._is_similarity else "array_distance"
        orders = arguments.as_list(order_by)
        if not orders:
            raise ValueError('order_by must say which row is earlier, such as order_by="id"')
        order = {f"{_ORDER}{i}": _sort_key(each, df) for i, each in enumerate(orders)}
        order[_VECTOR_HASH] = _SortKey(F.xxhash64(named(vector)))

        copies = Window.partitionBy(_VECTOR_HASH, *map(named, [*self.keys, vector])).orderBy(
            *(_sorted(name, key) for name, key in order.items()), _ROW_HASH
        )
        self.numbered = (
            df.withColumns({name: key.value for name, key in order.items()})
            .withColumn(_ROW_HASH, arguments.row_hash(df))
            .withColumn(_COPY, F.row_number().over(copies))
            .drop(_ROW_HASH)
        )
        self.working = [*order, _COPY]
        matches_itself = reduce(
            operator.and_,
            [named(key).isNotNull() for key in self.keys],
            self.within(F.call_function(function, named(vector), named(vector))),
        )
        self.originals = self.numbered.where((F.col(_COPY) == 1) | ~matches_itself.eqNullSafe(True))
        self.right = arguments.suffixed(self.numbered.columns, self.numbered.columns)
        self.earlier_rows = self.originals.withColumnsRenamed(self.right)
        self.score = F.call_function(function, named(vector), named(self.right[vector]))

        earlier = named(self.right[_COPY]) < named(_COPY)
        for name, key in reversed(order.items()):
            theirs, ours = named(self.right[name]), named(name)
            earlier = _precedes(theirs, ours, key) | (theirs.eqNullSafe(ours) & earlier)
        equal_keys = [named(key) == named(self.right[key]) for key in self.keys]
        self.may_match = reduce(operator.and_, equal_keys, earlier)

    def within(self, score: Column) -> Column:
        return score >= self.bound if self._is_similarity else score <= self.bound


def _bound(similarity: float | None, distance: float | None) -> float:
    if (similarity is None) == (distance is None):
        raise ValueError("Pass one of similarity (a cosine, such as 0.95) and distance (Euclidean)")
    if similarity is not None:
        if not -1 <= arguments.number("similarity", similarity) <= 1:
            raise ValueError(f"similarity must be a cosine, from -1 to 1, but is {similarity}")
        return float(similarity)
    bound = arguments.number("distance", distance)
    if not 0 <= bound < math.inf:
        raise ValueError(f"distance must be finite and at least 0, but is {distance}")
    return bound


def _sort_key(order: Any, df: DataFrame) -> _SortKey:
    """PySpark has no public way to take ``desc()`` and its like apart."""
    if isinstance(order, str):
        return _SortKey(named(arguments.column_name("order_by", order, df, "df")))
    if not isinstance(order, Column):
        raise arguments.wrong_type("order_by", "a name, a Column or a list of those", order)
    column: Any = order
    if is_classic(df.sparkSession):
        key = java_api(df.sparkSession, "interop.SortKey").of(column._jc)
        return _SortKey(type(column)(key.value()), key.ascending(), key.nullsFirst())
    node = column._expr
    if type(node).__name__ != "SortOrder":
        return _SortKey(order)
    return _SortKey(type(column)(node._child), node._ascending, node._nullsFirst)


def _sorted(name: str, key: _SortKey) -> Column:
    if key.ascending:
        return F.asc_nulls_first(name) if key.nulls_first else F.asc_nulls_last(name)
    return F.desc_nulls_first(name) if key.nulls_first else F.desc_nulls_last(name)


def _precedes(one: Column, other: Column, key: _SortKey) -> Column:
    first, last = (one, other) if key.nulls_first else (other, one)
    return (one < other if key.ascending else one > other) | (first.isNull() & last.isNotNull())
