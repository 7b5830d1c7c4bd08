"""Vectors and matrices as single literals."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from arraylane._arguments import integer, wrong_type
from arraylane._session import require_functions

_NAMES = {1: "A vector has one dimension", 2: "A matrix has two dimensions"}
_MAX_SIZE = 100_000
_MAX_BYTES = 64 << 20
# Up to here a matrix travels as text, which plans can show. Beyond, text is too slow and too large.
_MOST_AS_TEXT = 4096


def constant(value: Any, dimensions: int | None = None) -> Column:
    """FLOAT for numpy's float32 and float16, and otherwise DOUBLE."""
    items = _items(value)
    found = getattr(value, "ndim", 2 if items and _is_sequence(items[0]) else 1)
    if found != (dimensions or min(found, 2)):
        shape = getattr(value, "shape", f"of {found}")
        raise ValueError(f"{_NAMES[dimensions or 2]}, but this one has the shape {shape}")
    if not items:
        raise ValueError("A vector has at least one element, but this one is empty")
    is_float = str(getattr(value, "dtype", "")) in ("float32", "float16")
    element = "float" if is_float else "double"
    width = len(_items(items[0])) if found == 2 else 1
    _require_within_limits(len(items), width, is_float)
    if found == 1:
        return _from_text(_numbers(items), element)
    if len(items) * width > _MOST_AS_TEXT:
        return _from_bytes(items, width, is_float)
    return _from_text([_numbers(_row(row, width)) for row in items], f"{element}[{width}]")


def integers(parameter: str, value: Any) -> Column:
    """A list of integers as a constant array of BIGINT."""
    if not _is_sequence(value):
        raise wrong_type(parameter, "a column or a list of integers", value)
    numbers = [integer(f"each of {parameter}", each) for each in value]
    _require_within_limits(len(numbers), 1, is_float=False)
    return _from_text(numbers, "bigint") if numbers else F.array()


def _require_within_limits(height: int, width: int, is_float: bool) -> None:
    if max(height, width) > _MAX_SIZE:
        raise ValueError(
            f"A constant's size is at most {_MAX_SIZE:,}, but this one's is {max(height, width):,}"
        )
    size = height * width * (4 if is_float else 8)
    if size > _MAX_BYTES:
        raise ValueError(
            f"A constant takes at most {_MAX_BYTES >> 20} MiB, but this one of {height:,} x "
            f"{width:,} takes {size / 2**20:.1f} MiB. "
            + ("Put its rows in a DataFrame" if is_float else "As numpy's float32 it takes half")
        )


def _from_text(numbers: list[Any], element: str) -> Column:
    require_functions()
    # PySpark would send an expression for each element. Python's text of a float is exact.
    arguments = (str(numbers), len(numbers), element)
    return F.call_function("to_fixed_array", *map(F.lit, arguments))


def _from_bytes(rows: list[Any], width: int, is_float: bool) -> Column:
    dtype, layout = ("float32", f"<{width}f") if is_float else ("float64", f"<{width}d")
    packed = bytearray()
    for row in rows:
        values = _row(row.tolist() if hasattr(row, "tolist") else row, width)
        try:
            packed += struct.pack(layout, *values)
        except struct.error:
            if None not in _numbers(values):
                raise
            message = f"A matrix of over {_MOST_AS_TEXT:,} numbers cannot hold None"
            raise ValueError(message) from None
    require_functions()
    matrix = F.call_function("array_from_bytes", *map(F.lit, (packed, dtype, width)))
    return F.call_function("to_fixed_array", matrix, F.lit(len(rows)))


def _row(row: Any, width: int) -> list[Any]:
    items = _items(row)
    if len(items) != width:
        sizes = sorted([width, len(items)])
        raise ValueError(f"A matrix has rows of one size, but this one has the sizes {sizes}")
    return items


def _is_sequence(value: Any) -> bool:
    others = (str, bytes, Mapping, AbstractSet, Column, DataFrame)
    is_scalar = getattr(value, "ndim", 1) == 0 if not isinstance(value, others) else True
    return isinstance(value, Iterable) and not is_scalar


def _items(value: Any) -> list[Any]:
    # MLlib's vectors have no iterator.
    if type(value).__module__.startswith("pyspark.ml"):
        value = value.toArray()
    if not _is_sequence(value):
        raise wrong_type("a vector", "a column, a list of numbers or a numpy array", value)
    return list(value)


def _numbers(row: Any) -> list[float | None]:
    items = _items(row)
    for each in items:
        if each is not None and not hasattr(type(each), "__float__"):
            raise wrong_type("an element of a vector", "a number or None", each)
    return [None if each is None else float(each) for each in items]


def bits(value: Any) -> Column:
    """Bytes, or integers that are bytes, as a BINARY constant."""
    try:
        if isinstance(value, (bytes, bytearray)):
            return F.lit(bytes(value))
        numbers = [operator.index(each) for each in value]
    except TypeError:
        raise wrong_type("bits", "a column, bytes, or integers that are bytes", value) from None
    if not all(-128 <= each <= 255 for each in numbers):
        raise ValueError("bits must be bytes, from -128 to 255, as numpy.packbits gives them")
    return F.lit(bytes(each & 0xFF for each in numbers))
