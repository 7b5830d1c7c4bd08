"""A function for each SQL function, in the style of ``pyspark.sql.functions``.

A string is a column's name. Where a vector is expected, a list, a tuple or a numpy array is a
constant, and is sent as one literal.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from typing import Any, Union

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import DataType

from arraylane._arguments import integer, number, recall_arguments, wrong_type
from arraylane._constants import bits, constant, integers
from arraylane._pyspark import lambda_column
from arraylane._scores import as_score
from arraylane._session import require_functions

ColumnOrName = Union[Column, str]  # noqa: UP007 (evaluated on Python 3.9)
Vector = Union[ColumnOrName, Iterable[Any]]  # noqa: UP007

_PACKINGS = ("float64", "float32", "float16", "bfloat16", "int8", "uint8")

__all__ = [
    "approx_within",
    "array_cosine_distance",
    "array_cosine_similarity",
    "array_cross_product",
    "array_distance",
    "array_dot_product",
    "array_from_bytes",
    "array_hamming_distance",
    "array_inner_product",
    "array_jaccard_distance",
    "array_l1_distance",
    "array_length",
    "array_matmul",
    "array_maxsim",
    "array_negative_dot_product",
    "array_negative_inner_product",
    "array_norm",
    "array_normalize",
    "array_to_bits",
    "array_to_bytes",
    "array_value",
    "arraylane_diagnose",
    "keep_float",
    "list_argmax",
    "list_argmin",
    "list_avg",
    "list_cosine_distance",
    "list_cosine_similarity",
    "list_distance",
    "list_dot_product",
    "list_extract",
    "list_filter",
    "list_grade_up",
    "list_inner_product",
    "list_max",
    "list_min",
    "list_negative_dot_product",
    "list_negative_inner_product",
    "list_reduce",
    "list_select",
    "list_slice",
    "list_sum",
    "list_transform",
    "list_value",
    "lit",
    "nearest_by",
    "to_fixed_array",
]


def array_value(*cols: ColumnOrName) -> Column:
    """A fixed-size array of the columns."""
    return _function("array_value", *map(_column, cols))


def list_value(*cols: ColumnOrName) -> Column:
    """A plain list of the columns."""
    return _function("list_value", *map(_column, cols))


def to_fixed_array(col: Vector, size: int, element_type: str | DataType | None = None) -> Column:
    """A list or text as an array of ``size``, with elements of a type such as ``"float"``.

    A row of another size is an error.
    """
    if isinstance(element_type, DataType):
        element_type = element_type.simpleString()
    if element_type is not None and not isinstance(element_type, str):
        raise wrong_type("element_type", 'a type such as "float" or FloatType()', element_type)
    types = [] if element_type is None else [F.lit(element_type)]
    return _function("to_fixed_array", _vector(col), _integer("size", size), *types)


def array_length(col: ColumnOrName, dimension: ColumnOrName | int | None = None) -> Column:
    """The length of a list, or of one dimension of an array. Dimension 1 is the outermost."""
    dimensions = [] if dimension is None else [_integer("dimension", dimension)]
    return _function("array_length", _vector(col), *dimensions)


def list_extract(col: ColumnOrName, index: ColumnOrName | int) -> Column:
    """An element, counting from 1, or from the end if negative. NULL if there is none."""
    return _function("list_extract", _vector(col), _integer("index", index))


def list_select(col: Vector, indexes: ColumnOrName | Iterable[int]) -> Column:
    """The elements at the indexes, counting from 1. One that is out of range gives NULL.

    >>> df.select(list_select("v", [3, 1]))
    """
    chosen = indexes if isinstance(indexes, (Column, str)) else integers("indexes", indexes)
    return _function("list_select", _vector(col), chosen)


def list_slice(
    col: Vector,
    first: ColumnOrName | int,
    last: ColumnOrName | int,
    step: ColumnOrName | int | None = None,
) -> Column:
    """From ``first`` to ``last``, both included, counting from 1, or from the end if negative.

    >>> df.select(list_slice("v", 1, 128))
    """
    steps = [] if step is None else [_integer("step", step)]
    bounds = _integer("first", first), _integer("last", last)
    return _function("list_slice", _vector(col), *bounds, *steps)


def list_grade_up(col: Vector, order: str = "ASC", nulls: str = "NULLS LAST") -> Column:
    """The indexes, from 1, of the elements in sorted order. Ties keep their order.

    >>> df.select(list_grade_up("scores", "DESC"))
    """
    words = _word("order", order, "ASC", "DESC"), _word("nulls", nulls, "NULLS LAST", "NULLS FIRST")
    return _function("list_grade_up", _vector(col), *words)


def list_min(col: Vector) -> Column:
    """The least element that is not NULL."""
    return _call("list_min", col)


def list_max(col: Vector) -> Column:
    """The greatest element that is not NULL."""
    return _call("list_max", col)


def list_transform(col: Vector, f: Callable[..., Column]) -> Column:
    """Applies ``f`` to each element and, if it takes two arguments, to its index from 0.

    ``f`` runs once, here, to build an expression. It is not a UDF. FLOAT elements give FLOAT,
    unless ``f`` casts to DOUBLE or uses a DOUBLE column.

    >>> df.select(list_transform("v", lambda x: x * df.weight))
    """
    if _parameters(f, "an element and perhaps its index", 1, 2) == 1:
        return _with_lambda("list_transform", col, lambda x: keep_float(F.lit(f(x)), x))
    return _with_lambda("list_transform", col, lambda x, i: keep_float(F.lit(f(x, i)), x))


def list_filter(col: Vector, f: Callable[..., Column]) -> Column:
    """The elements for which ``f``, of an element and perhaps its index from 0, is true."""
    _parameters(f, "an element and perhaps its index", 1, 2)
    return _with_lambda("list_filter", col, f)


def list_reduce(col: Vector, f: Callable[..., Column], initial: Any = None) -> Column:
    """Folds from ``initial``, a Column or a constant, or else from the first element.

    ``f`` takes the running value, an element and perhaps its index from 0.

    >>> df.select(list_reduce("v", lambda total, x: total + x * x, 0.0))
    """
    _parameters(f, "the running value, an element and perhaps its index", 2, 3)
    return _with_lambda("list_reduce", col, f, *([] if initial is None else [F.lit(initial)]))


def list_sum(col: Vector) -> Column:
    """The sum of the elements that are not NULL."""
    return _call("list_sum", col)


def list_avg(col: Vector) -> Column:
    """The mean of the elements that are not NULL."""
    return _call("list_avg", col)


def list_argmin(col: Vector) -> Column:
    """The index, from 0, of the first least element."""
    return _call("list_argmin", col)


def list_argmax(col: Vector) -> Column:
    """The index, from 0, of the first greatest element."""
    return _call("list_argmax", col)


def array_inner_product(a: Vector, b: Vector) -> Column:
    """The sum of the products of the elements."""
    return as_score(_call("array_inner_product", a, b))


def array_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_inner_product`."""
    return as_score(_call("array_dot_product", a, b))


def array_negative_inner_product(a: Vector, b: Vector) -> Column:
    """The inner product, negated so that the nearest vector sorts first."""
    return as_score(_call("array_negative_inner_product", a, b))


def array_negative_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_negative_inner_product`."""
    return as_score(_call("array_negative_dot_product", a, b))


def array_distance(a: Vector, b: Vector) -> Column:
    """The Euclidean distance.

    >>> df.orderBy(array_distance("v", [0.5, 1.5])).limit(10)
    """
    return as_score(_call("array_distance", a, b))


def array_l1_distance(a: Vector, b: Vector) -> Column:
    """The sum of the absolute differences."""
    return as_score(_call("array_l1_distance", a, b))


def array_cosine_similarity(a: Vector, b: Vector) -> Column:
    """The cosine of the angle, or NULL if either vector is zero."""
    return as_score(_call("array_cosine_similarity", a, b))


def array_cosine_distance(a: Vector, b: Vector) -> Column:
    """1 minus :func:`array_cosine_similarity`."""
    return as_score(_call("array_cosine_distance", a, b))


def array_cross_product(a: Vector, b: Vector) -> Column:
    """The cross product of two vectors of size 3."""
    return _call("array_cross_product", a, b)


def array_norm(col: Vector) -> Column:
    """The Euclidean length."""
    return _call("array_norm", col)


def array_normalize(col: Vector) -> Column:
    """The vector scaled to length 1, or NULL if it is zero."""
    return _call("array_normalize", col)


def array_matmul(matrix: Vector, col: Vector) -> Column:
    """The inner product of the vector with each row of the matrix.

    >>> df.select(array_matmul(projection, "v"))
    """
    return _function("array_matmul", _vector(matrix, dimensions=2), _vector(col))


def array_maxsim(a: Vector, b: Vector) -> Column:
    """The sum, over the vectors of a, of the greatest inner product with one of b."""
    return as_score(_function("array_maxsim", _vector(a, dimensions=2), _vector(b, dimensions=2)))


def array_hamming_distance(a: Vector, b: Vector) -> Column:
    """How many bits differ between two BINARY values, or two lists of bytes."""
    return as_score(_function("array_hamming_distance", _bits(a), _bits(b)))


def array_jaccard_distance(a: Vector, b: Vector) -> Column:
    """The share that differ, of the bits that are set in either."""
    return as_score(_function("array_jaccard_distance", _bits(a), _bits(b)))


def array_to_bits(col: Vector) -> Column:
    """BINARY with a bit for each element above 0, in the order of ``numpy.packbits``."""
    return _call("array_to_bits", col)


def array_to_bytes(col: Vector, dtype: Any) -> Column:
    """The elements as little-endian BINARY, in a type such as ``"float16"``."""
    return _function("array_to_bytes", _vector(col), _packing(dtype))


def array_from_bytes(col: ColumnOrName | bytes, dtype: Any, width: int | None = None) -> Column:
    """The numbers that little-endian BINARY holds, in a type such as ``"float16"``.

    With a ``width``, they are the rows of a matrix.
    """
    widths = [] if width is None else [_integer("width", width)]
    return _function("array_from_bytes", _bits(col), _packing(dtype), *widths)


def list_distance(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_distance`."""
    return as_score(_call("list_distance", a, b))


def list_inner_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_inner_product`."""
    return as_score(_call("list_inner_product", a, b))


def list_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_dot_product`."""
    return as_score(_call("list_dot_product", a, b))


def list_negative_inner_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_negative_inner_product`."""
    return as_score(_call("list_negative_inner_product", a, b))


def list_negative_dot_product(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_negative_dot_product`."""
    return as_score(_call("list_negative_dot_product", a, b))


def list_cosine_similarity(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_cosine_similarity`."""
    return as_score(_call("list_cosine_similarity", a, b))


def list_cosine_distance(a: Vector, b: Vector) -> Column:
    """The same as :func:`array_cosine_distance`."""
    return as_score(_call("list_cosine_distance", a, b))


def keep_float(value: ColumnOrName, like: ColumnOrName) -> Column:
    """The value as FLOAT, if ``like`` is and only constants or functions made it DOUBLE."""
    return _function("keep_float", _column(value), _column(like))


def lit(value: Iterable[Any]) -> Column:
    """A vector or a matrix, from numpy or from lists, as one constant.

    It may take up to 64 MiB, as 4,096 x 4,096 numbers of float32 do.

    >>> df.select(0.7 * df.v + 0.3 * lit(query))
    """
    return constant(value)


def nearest_by(score: Column, k: int, recall: float | None = None) -> Column:
    """The join condition behind :func:`arraylane.nearest_join`. Add others with ``&``."""
    return _function("nearest_by", _column(score), _integer("k", k), *recall_arguments(recall))


def approx_within(score: Column, bound: Column | float, recall: float | None = None) -> Column:
    """Whether a distance is at most ``bound``, or a similarity at least.

    As the condition of a join, it finds at least the share ``recall`` of the pairs.
    """
    limit = bound if isinstance(bound, Column) else F.lit(number("bound", bound))
    return _function("approx_within", _column(score), limit, *recall_arguments(recall))


def arraylane_diagnose() -> Column:
    """The version and SIMD state of the process that evaluates it."""
    return _function("arraylane_diagnose")


def _function(name: str, *arguments: ColumnOrName) -> Column:
    require_functions()
    return F.call_function(name, *arguments)


def _call(name: str, *vectors: Vector) -> Column:
    return _function(name, *map(_vector, vectors))


def _column(value: object) -> ColumnOrName:
    if not isinstance(value, (Column, str)):
        raise wrong_type("the argument", "a Column or a column's name", value)
    return value


def _vector(value: Vector, dimensions: int = 1) -> ColumnOrName:
    return value if isinstance(value, (Column, str)) else constant(value, dimensions)


def _bits(value: Vector) -> ColumnOrName:
    return value if isinstance(value, (Column, str)) else bits(value)


def _packing(dtype: Any) -> Column:
    """numpy's own types are taken by their names."""
    name = getattr(dtype, "__name__", str(dtype)).lower()
    if name not in _PACKINGS:
        raise ValueError(f"dtype must be one of {', '.join(_PACKINGS)}, but is {dtype!r}")
    return F.lit(name)


def _word(parameter: str, value: object, one: str, other: str) -> Column:
    if str(value).upper() not in (one, other):
        raise ValueError(f"{parameter} must be {one!r} or {other!r}, but is {value!r}")
    return F.lit(str(value))


def _integer(parameter: str, value: ColumnOrName | int) -> ColumnOrName:
    return value if isinstance(value, (Column, str)) else F.lit(integer(parameter, value))


def _parameters(f: object, meaning: str, *counts: int) -> int:
    if isinstance(f, Column) or not callable(f):
        raise wrong_type("f", f"a function of {meaning}", f)
    count = len(inspect.signature(f).parameters)
    if count not in counts:
        raise ValueError(f"f must take {meaning}, but takes {count} arguments")
    return count


def _with_lambda(name: str, col: Vector, f: Callable[..., Column], *after: Column) -> Column:
    return _function(name, _vector(col), lambda_column(f), *after)
