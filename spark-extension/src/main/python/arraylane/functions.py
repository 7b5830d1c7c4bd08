"""A function for each SQL function, in the style of ``pyspark.sql.functions``.

A string is a column's name. Where a vector is expected, a list, a tuple or a numpy array is a
constant, and is sent as one literal.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import SupportsFloat, SupportsIndex, Union

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.utils import is_remote

from arraylane._arguments import recall_arguments

ColumnOrName = Union[Column, str]  # noqa: UP007 (evaluated on Python 3.9)
Vector = Union[ColumnOrName, Iterable[Union[SupportsFloat, None]]]  # noqa: UP007

__all__ = [
    "approx_within",
    "array_cosine_distance",
    "array_cosine_similarity",
    "array_cross_product",
    "array_distance",
    "array_dot_product",
    "array_inner_product",
    "array_l1_distance",
    "array_length",
    "array_negative_dot_product",
    "array_negative_inner_product",
    "array_norm",
    "array_normalize",
    "array_value",
    "arraylane_diagnose",
    "list_extract",
    "list_transform",
    "nearest_by",
    "to_fixed_array",
]


def array_value(*cols: ColumnOrName) -> Column:
    """A fixed-size array of the columns."""
    return F.call_function("array_value", *cols)


def to_fixed_array(col: ColumnOrName, size: int, element_type: str | None = None) -> Column:
    """A list or text as an array of ``size``, with elements of a type such as ``"float"``.

    A row of another size is an error.
    """
    types = [] if element_type is None else [F.lit(element_type)]
    return F.call_function("to_fixed_array", col, _integer(size), *types)


def array_length(col: ColumnOrName, dimension: ColumnOrName | int | None = None) -> Column:
    """The length of a list, or of one dimension of an array. Dimension 1 is the outermost."""
    dimensions = [] if dimension is None else [_integer(dimension)]
    return F.call_function("array_length", col, *dimensions)


def list_extract(col: ColumnOrName, index: ColumnOrName | int) -> Column:
    """An element, counting from 1, or from the end if negative. NULL if there is none."""
    return F.call_function("list_extract", col, _integer(index))


def list_transform(
    col: ColumnOrName, f: Callable[[Column], Column] | Callable[[Column, Column], Column]
) -> Column:
    """Applies ``f`` to each element and, if it takes two arguments, to its index from 0.

    ``f`` runs once, here, to build an expression. It is not a UDF.

    >>> df.select(list_transform("v", lambda x: x * df.weight))
    """
    if is_remote():
        from pyspark.sql.connect.functions import builtin as connect

        return connect._invoke_higher_order_function("list_transform", [col], [f])
    return F.builtin._invoke_higher_order_function("list_transform", [col], [f])


def array_inner_product(a: Vector, b: Vector) -> Column:
    """The sum of the products of the elements."""
    return _call("array_inner_product", a, b)


def array_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_inner_product`."""
    return _call("array_dot_product", a, b)


def array_negative_inner_product(a: Vector, b: Vector) -> Column:
    """The inner product, negated so that the nearest vector sorts first."""
    return _call("array_negative_inner_product", a, b)


def array_negative_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_negative_inner_product`."""
    return _call("array_negative_dot_product", a, b)


def array_distance(a: Vector, b: Vector) -> Column:
    """The Euclidean distance.

    >>> df.orderBy(array_distance("v", [0.5, 1.5])).limit(10)
    """
    return _call("array_distance", a, b)


def array_l1_distance(a: Vector, b: Vector) -> Column:
    """The sum of the absolute differences."""
    return _call("array_l1_distance", a, b)


def array_cosine_similarity(a: Vector, b: Vector) -> Column:
    """The cosine of the angle, or NULL if either vector is zero."""
    return _call("array_cosine_similarity", a, b)


def array_cosine_distance(a: Vector, b: Vector) -> Column:
    """1 minus :func:`array_cosine_similarity`."""
    return _call("array_cosine_distance", a, b)


def array_cross_product(a: Vector, b: Vector) -> Column:
    """The cross product of two vectors of size 3."""
    return _call("array_cross_product", a, b)


def array_norm(col: Vector) -> Column:
    """The Euclidean length."""
    return _call("array_norm", col)


def array_normalize(col: Vector) -> Column:
    """The vector scaled to length 1, or NULL if it is zero."""
    return _call("array_normalize", col)


def nearest_by(score: Column, k: int, recall: float | None = None) -> Column:
    """The join condition behind :func:`arraylane.nearest_join`. Add others with ``&``."""
    return F.call_function("nearest_by", score, _integer(k), *recall_arguments(recall))


def approx_within(score: Column, bound: Column | float, recall: float | None = None) -> Column:
    """Whether a distance is at most ``bound``, or a similarity at least.

    As the condition of a join, it finds at least the share ``recall`` of the pairs.
    """
    return F.call_function("approx_within", score, F.lit(bound), *recall_arguments(recall))


def arraylane_diagnose() -> Column:
    """The version and SIMD state of the process that evaluates it."""
    return F.call_function("arraylane_diagnose")


def _call(name: str, *vectors: Vector) -> Column:
    return F.call_function(name, *map(_vector, vectors))


def _vector(value: Vector) -> ColumnOrName:
    if isinstance(value, (Column, str)):
        return value
    if getattr(value, "ndim", 1) != 1:
        shape = getattr(value, "shape", None)
        raise ValueError(f"A vector has one dimension, but this one has the shape {shape}")
    # PySpark would send an expression for each element. Python's text of a float is exact.
    numbers = [None if each is None else float(each) for each in value]
    element_type = "float" if str(getattr(value, "dtype", "")) == "float32" else "double"
    return to_fixed_array(F.lit(str(numbers)), len(numbers), element_type)


def _integer(value: ColumnOrName | SupportsIndex) -> ColumnOrName:
    return value if isinstance(value, (Column, str)) else F.lit(operator.index(value))
