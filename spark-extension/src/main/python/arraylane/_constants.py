"""Vectors and matrices as single literals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from arraylane._arguments import wrong_type
from arraylane._session import require_functions

_NAMES = {1: "A vector has one dimension", 2: "A matrix has two dimensions"}


def constant(value: Any, dimensions: int | None = None) -> Column:
    """FLOAT for numpy's float32 and float16, and otherwise DOUBLE."""
    items = _items(value)
    found = getattr(value, "ndim", 2 if items and _is_sequence(items[0]) else 1)
    if found != (dimensions or min(found, 2)):
        shape = getattr(value, "shape", f"of {found}")
        raise ValueError(f"{_NAMES[dimensions or 2]}, but this one has the shape {shape}")
    is_float = str(getattr(value, "dtype", "")) in ("float32", "float16")
    element = "float" if is_float else "double"
    numbers: list[Any] = [_numbers(row) for row in items] if found == 2 else _numbers(items)
    if found == 2:
        widths = sorted({len(row) for row in numbers})
        if len(widths) != 1:
            raise ValueError(f"A matrix has rows of one size, but this one has the sizes {widths}")
        element += f"[{widths[0]}]"
    if not numbers:
        raise ValueError("A vector has at least one element, but this one is empty")
    require_functions()
    # PySpark would send an expression for each element. Python's text of a float is exact.
    arguments = (str(numbers), len(numbers), element)
    return F.call_function("to_fixed_array", *map(F.lit, arguments))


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
