"""The nearest-neighbour join."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from functools import reduce
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from arraylane import _arguments as arguments
from arraylane._arguments import named, wrong_type
from arraylane._session import is_classic, java_api

if TYPE_CHECKING:
    from numpy.typing import NDArray

_METRICS = {
    "cosine": "array_cosine_similarity",
    "l2": "array_distance",
    "inner_product": "array_inner_product",
    "l1": "array_l1_distance",
    "hamming": "array_hamming_distance",
    "jaccard": "array_jaccard_distance",
    "maxsim": "array_maxsim",
}
_ON_BITS = ("hamming", "jaccard")
_MAX_K = 100_000
_QUERY_VECTOR = "query_vector"
# Working columns, which the result does not have.
_HASH, _ROW, _MATCHED, _SCORE = (f"__nearest_{x}" for x in ("hash", "row", "matched", "score"))


def nearest_join(
    left: DataFrame | NDArray[Any],
    right: DataFrame,
    k: int,
    by: Column | str,
    how: str = "inner",
    *,
    on: str | Sequence[str] | Column | None = None,
    where: Column | str | None = None,
    score: str | None = None,
    rank: str | None = None,
    recall: float | None = None,
    vector: str | tuple[str, str] | None = None,
) -> DataFrame:
    """Each left row beside its ``k`` nearest right rows. A pair whose score is NULL is dropped.

    :param left: a DataFrame, or a numpy matrix, whose row numbers become the column ``query``. To
        a Column in ``by``, the matrix's rows are ``query_vector``
    :param by: ``"cosine"``, ``"l2"``, ``"inner_product"``, ``"l1"``, ``"hamming"``, ``"jaccard"``
        or ``"maxsim"``, with ``vector``; or a Column that rises or falls with a distance or
        similarity of a vector from each side
    :param how: ``"left"`` keeps the left rows that have no match
    :param on: names of columns that must be equal, and that the result has once; or a condition
    :param where: a condition, or its SQL, that a pair must pass before it is ranked
    :param score: the name of a column to add, with the value of ``by``
    :param rank: the name of a column to add, with 1 for a left row's nearest
    :param recall: the share of the true neighbours to find; without it, the join is exact
    :param vector: the name of the vectors' column, or the left's name and the right's

    A right column that has a namesake on the left gets the suffix ``_right``, and ``by`` and
    ``where`` may call it that. A Column in ``by`` that needs no such name leaves the names alone.

    >>> nearest_join(items, items, 10, "cosine", vector="v", where="id <> id_right", score="s")
    >>> nearest_join(queries, items, 10, array_cosine_similarity(queries.v, items.v))
    """
    arguments.require_frame("right", right)
    outer = _is_outer(how)
    limits = [F.lit(_count(k)), *arguments.recall_arguments(recall)]
    vectors = _vector_names(by, vector)
    dropped = []
    if not isinstance(left, DataFrame):
        left = _queries(left, right.sparkSession, isinstance(by, str) and by in _ON_BITS)
        vectors = vectors and (_QUERY_VECTOR, vectors[1])
        dropped.append(_QUERY_VECTOR)
    conditions = [on] if isinstance(on, Column) else []
    keys = [
        (
            arguments.column_name("on", key, left, "left"),
            arguments.column_name("on", key, right, "right"),
        )
        for key in ([] if conditions else arguments.as_list(on))
    ]
    conditions += _conditions(where)

    new_names = arguments.suffixed(left.columns, right.columns)
    uses_suffix = _mentions([by, *conditions], list(new_names.values()))
    names = [*left.columns, *(new_names.get(name, name) for name in right.columns)]
    added = _added_names(score, rank, names)
    # The other columns keep their names until after the join, so that `right.id` still finds one.
    renamed_first = set(new_names) if uses_suffix else {key for _, key in keys}
    if isinstance(by, str):
        assert vectors is not None
        left_vector = arguments.vector_name(vectors[0], left, "left")
        right_vector = arguments.vector_name(vectors[1], right, "right")
        renamed_first.add(right_vector)
        value = F.call_function(
            _METRICS[by], named(left_vector), named(new_names.get(right_vector, right_vector))
        )
    else:
        value = by
    renaming = {name: new_names[name] for name in new_names if name in renamed_first}
    right = right.withColumnsRenamed(renaming) if renaming else right
    conditions += [named(ours) == named(new_names[theirs]) for ours, theirs in keys]
    dropped += [new_names[key] for _, key in keys]

    if rank:
        left = left.select(
            "*", arguments.row_hash(left).alias(_HASH), F.monotonically_increasing_id().alias(_ROW)
        )
    if added and outer:
        right = right.withColumn(_MATCHED, F.lit(True))
    nearest = F.call_function("nearest_by", value, *limits)
    joined = search(left, right, reduce(operator.and_, conditions, nearest), how)
    if added:
        joined = _scored(joined, F.when(F.col(_MATCHED), value) if outer else value, score, rank)
    if isinstance(by, str) and new_names:
        joined = joined.toDF(*names, *added)
    return joined.drop(*dropped) if dropped else joined


def search(left: DataFrame, right: DataFrame, condition: Column, how: str) -> DataFrame:
    """A join on ``nearest_by``, that also runs after ``register`` without the extension."""
    spark = left.sparkSession
    if not is_classic(spark):
        return left.join(right, condition, how)
    joins = java_api(spark, "planning.NearestJoins")
    return DataFrame(joins.planned(left.join(right, condition, how)._jdf), spark)


def _scored(joined: DataFrame, value: Column, score: str | None, rank: str | None) -> DataFrame:
    scored = joined.withColumn(_SCORE, value)
    added = [named(_SCORE).alias(score)] if score else []
    if rank:
        order = F.desc(_SCORE) if _largest_is_nearest(joined) else F.asc(_SCORE)
        place = F.row_number().over(Window.partitionBy(_HASH, _ROW).orderBy(order))
        added.append(F.when(named(_SCORE).isNotNull(), place).alias(rank))
        # A retried task may number its rows anew, so their contents choose their partitions.
        scored = scored.repartition(_HASH)
    return scored.select("*", *added).drop(_HASH, _ROW, _MATCHED, _SCORE)


def _largest_is_nearest(joined: DataFrame) -> bool:
    """Only the server can tell, and a Connect client sees no more of a plan than its text."""
    frame: Any = joined
    if is_classic(joined.sparkSession):
        joins = java_api(joined.sparkSession, "planning.NearestJoins")
        return bool(joins.largestIsNearest(frame._jdf))
    plan = frame._explain_string()
    # Spark removes a join that can have no match, which leaves nothing to rank.
    found = re.search(r"ArraylaneNearestJoin .*?, (largest|smallest) first, nulls ", plan)
    return found is not None and found[1] == "largest"


def _count(k: int) -> int:
    if not 1 <= arguments.integer("k", k) <= _MAX_K:
        raise ValueError(f"k must be from 1 to {_MAX_K}, but is {k}")
    return int(k)


def _is_outer(how: str) -> bool:
    if not isinstance(how, str):
        raise wrong_type("how", '"inner" or "left"', how)
    kind = how.lower().replace("_", "")
    if kind not in ("inner", "cross", "left", "leftouter"):
        raise ValueError(f'how must be "inner" or "left", but is {how!r}')
    return kind.startswith("left")


def _vector_names(by: object, vector: object) -> tuple[str, str] | None:
    metrics = ", ".join(f'"{name}"' for name in _METRICS)
    if isinstance(by, Column):
        if vector is not None:
            raise ValueError(f"vector goes with a metric's name in by ({metrics}), not a Column")
        return None
    if not isinstance(by, str):
        raise wrong_type("by", f"a Column or one of {metrics}", by)
    if by not in _METRICS:
        raise ValueError(f"by must be a Column or one of {metrics}, but is {by!r}")
    names = arguments.as_list(vector)
    if len(names) not in (1, 2):
        raise ValueError(f'by="{by}" needs vector="name", or vector=("left name", "right name")')
    return names[0], names[-1]


def _conditions(where: Column | str | None) -> list[Column]:
    if where is not None and not isinstance(where, (Column, str)):
        raise wrong_type("where", "a Column or SQL text", where)
    return [F.expr(where)] if isinstance(where, str) else arguments.as_list(where)


def _added_names(score: str | None, rank: str | None, taken: list[str]) -> list[str]:
    added: list[str] = []
    for parameter, name in (("score", score), ("rank", rank)):
        if name is None:
            continue
        if not isinstance(name, str):
            raise wrong_type(parameter, f'the name of a new column, such as "{parameter}"', name)
        if not name or arguments.unused(name, taken + added) != name:
            raise ValueError(f"{parameter} must name a new column, but is {name!r}")
        added.append(name)
    return added


def _mentions(expressions: list[Column | str], names: list[str]) -> bool:
    text = " ".join(map(str, expressions))
    return any(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def _queries(matrix: Any, spark: SparkSession, as_bits: bool) -> DataFrame:
    if not type(matrix).__module__.startswith("numpy") or matrix.dtype.kind not in "fiu":
        raise wrong_type("left", "a Spark DataFrame or a numpy matrix of numbers", matrix)
    if matrix.ndim != 2 or matrix.shape[1] == 0:
        raise ValueError(
            f"left must have a row for each query, but has the shape {matrix.shape}. "
            "For one query, pass vector[None]"
        )
    if as_bits:
        if matrix.itemsize != 1:
            raise TypeError(f"left must be bytes, as from numpy.packbits, but is {matrix.dtype}")
        strings = [(query, row.tobytes()) for query, row in enumerate(matrix)]
        return spark.createDataFrame(strings, f"query BIGINT, {_QUERY_VECTOR} BINARY")
    # FLOAT holds every value of these types exactly.
    is_float = matrix.itemsize <= (4 if matrix.dtype.kind == "f" else 2)
    values = matrix.astype("float32" if is_float else "float64")
    schema = f"query BIGINT, {_QUERY_VECTOR} ARRAY<{'FLOAT' if is_float else 'DOUBLE'}>"
    if find_spec("pyarrow") is None or find_spec("pandas") is None or len(values) == 0:
        return spark.createDataFrame(list(enumerate(values.tolist())), schema)
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]

    rows = pa.ListArray.from_arrays(range(0, values.size + 1, values.shape[1]), values.ravel())
    table = pa.table({"query": range(len(values)), _QUERY_VECTOR: rows})
    return spark.createDataFrame(table, schema)
