"""The nearest rows of each row of a table, or of one vector."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pyspark.sql import Column, DataFrame, SparkSession

from arraylane._arguments import (
    expressions,
    frame,
    integer,
    names,
    new_name,
    optional_number,
    text,
    wrong_type,
)
from arraylane._call import call
from arraylane._constants import bits, constant

if TYPE_CHECKING:
    import pandas  # type: ignore[import-untyped, unused-ignore]
    from numpy.typing import NDArray

_ON_BITS = ("hamming", "jaccard")
_QUERY_VECTOR = "query_vector"


def nearest_join(
    left: DataFrame | NDArray[Any] | pandas.DataFrame,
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
    exclude: DataFrame | pandas.DataFrame | None = None,
    per: str | Sequence[str] | None = None,
    distinct_by: str | Sequence[str] | None = None,
) -> DataFrame:
    """Each left row beside its ``k`` nearest right rows. A pair whose score is NULL is dropped.

    :param left: a DataFrame of Spark or pandas; or a numpy matrix, whose row numbers become the
        column ``query``. To a Column in ``by``, the matrix's rows are ``query_vector``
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
    :param exclude: pairs that must not match, which are left out before the ranking. Its columns
        name columns of the two sides, as the result does
    :param per: names of right columns; a left row gets its ``k`` nearest for each of their values
    :param distinct_by: names of right columns; a left row gets at most one match, the best, for
        each of their values

    A right column that has a namesake on the left gets the suffix ``_right``, and ``by`` and
    ``where`` may call it that. A Column in ``by`` that needs no such name leaves the names alone.

    >>> nearest_join(items, items, 10, "cosine", vector="v", where="id <> id_right", score="s")
    >>> nearest_join(queries, items, 10, array_cosine_similarity(queries.v, items.v))
    """
    spark = frame("right", right).sparkSession
    vectors = names("vector", vector)
    table = _from_pandas(left, spark)
    is_matrix = not isinstance(table, DataFrame)
    if is_matrix:
        table = _queries(left, spark, isinstance(by, str) and by in _ON_BITS)
        vectors = vectors and [_QUERY_VECTOR, vectors[-1]]
    joined = call(
        "nearest_join",
        left=table,
        right=right,
        k=integer("k", k),
        by=by if isinstance(by, Column) else text("by", by, 'a Column or a name such as "cosine"'),
        how=text("how", how, '"inner" or "left"'),
        on=on if isinstance(on, Column) else names("on", on),
        where=expressions("where", where, "a Column or SQL text"),
        score=new_name("score", score),
        rank=new_name("rank", rank),
        recall=optional_number("recall", recall),
        vector=vectors,
        exclude=None if exclude is None else frame("exclude", _from_pandas(exclude, spark)),
        per=names("per", per),
        distinct_by=names("distinct_by", distinct_by),
    )
    return joined.drop(_QUERY_VECTOR) if is_matrix else joined


def search(
    df: DataFrame,
    vector: str,
    query: Column | Iterable[Any],
    k: int = 10,
    metric: str = "cosine",
    recall: float | None = None,
    *,
    score: str = "score",
) -> DataFrame:
    """The ``k`` rows nearest to one vector, nearest first, with their ``score``.

    :param vector: the name of the vectors' column
    :param query: a list or a numpy array; or bytes, for a metric of bits
    :param metric: a name, as for :func:`nearest_join`
    :param recall: the share of the true neighbours to find; without it, the search is exact

    >>> search(items, "v", model.encode("a red bicycle"), k=5)
    """
    if not isinstance(query, Column):
        query = bits(query) if metric in _ON_BITS else constant(query)
    return call(
        "search",
        df=frame("df", df),
        vector=text("vector", vector),
        query=query,
        k=integer("k", k),
        metric=text("metric", metric, 'a name such as "cosine"'),
        recall=optional_number("recall", recall),
        score=new_name("score", score),
    )


def _from_pandas(table: Any, spark: SparkSession) -> Any:
    """A pandas DataFrame as one of Spark's. Anything else is returned as it is."""
    if not any(
        kind.__module__.startswith("pandas") and kind.__name__ == "DataFrame"
        for kind in type(table).__mro__
    ):
        return table
    # Spark infers no type for a numpy array in a cell. Arrow does, and keeps float32.
    import pyarrow as pa  # type: ignore[import-untyped, unused-ignore]

    return spark.createDataFrame(pa.Table.from_pandas(table, preserve_index=False))


def _queries(matrix: Any, spark: SparkSession, as_bits: bool) -> DataFrame:
    if not type(matrix).__module__.startswith("numpy") or matrix.dtype.kind not in "fiu":
        raise wrong_type("left", "a DataFrame or a numpy matrix of numbers", matrix)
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
