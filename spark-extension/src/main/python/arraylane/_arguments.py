"""What the joins share: checks of their arguments, and names that cannot clash."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

SUFFIX = "_right"


def wrong_type(parameter: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{parameter} must be {wanted}, but is of type {type(value).__name__}")


def require_frame(parameter: str, value: object) -> None:
    if not isinstance(value, DataFrame):
        raise wrong_type(parameter, "a Spark DataFrame", value)


def number(parameter: str, value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise wrong_type(parameter, "a number", value)
    return float(value)


def integer(parameter: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise wrong_type(parameter, "an integer", value)
    return int(value)


def recall_arguments(recall: float | None) -> list[Column]:
    """The optional last argument of ``nearest_by`` and ``approx_within``."""
    if recall is None:
        return []
    if not 0 < number("recall", recall) <= 1:
        raise ValueError(f"recall must be above 0 and at most 1, such as 0.95, but is {recall}")
    return [F.lit(float(recall))]


def column_name(parameter: str, name: object, frame: DataFrame, side: str) -> str:
    """The name as the frame spells it."""
    if not isinstance(name, str):
        raise wrong_type(parameter, "a column's name", name)
    columns = frame.columns
    found = [each for each in columns if name in (each, _quoted(each))]
    found = found or [each for each in columns if each.lower() == name.lower()]
    if len(found) != 1:
        raise ValueError(f"{parameter}: {name!r} must name one column of {side}: {columns}")
    return found[0]


def vector_name(name: object, frame: DataFrame, side: str) -> str:
    found = column_name("vector", name, frame, side)
    kind = dict(frame.dtypes)[found]
    if not kind.startswith(("array<", "binary")):
        raise TypeError(
            f"vector: {found!r} of {side} must be an array of numbers or BINARY, but is {kind}"
        )
    return found


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [] if value is None else [value]


def named(name: str) -> Column:
    """The column of exactly this name, dots and all."""
    return F.col(_quoted(name))


def unused(name: str, taken: Iterable[str]) -> str:
    lowered = {each.lower() for each in taken}
    while name.lower() in lowered:
        name += SUFFIX
    return name


def suffixed(left: Sequence[str], right: Sequence[str]) -> dict[str, str]:
    """A new name for each right column that has a namesake on the left."""
    clashing = {name.lower() for name in left}
    names: dict[str, str] = {}
    for name in right:
        if name.lower() in clashing:
            names[name] = unused(name, [*left, *right, *names.values()])
    return names


def row_hash(frame: DataFrame) -> Column:
    """Of the columns that Spark can hash, and that have a name of their own."""
    names = [name.lower() for name in frame.columns]
    hashable = [
        named(name)
        for name, kind in frame.dtypes
        if "map<" not in kind and "variant" not in kind and names.count(name.lower()) == 1
    ]
    return F.xxhash64(F.lit(0), *hashable)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
