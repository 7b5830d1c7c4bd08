"""Checks of the arguments' Python types. The JVM checks their values."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F


def wrong_type(parameter: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{parameter} must be {wanted}, but is of type {type(value).__name__}")


def frame(parameter: str, value: object) -> DataFrame:
    if not isinstance(value, DataFrame):
        package = type(value).__module__.partition(".")[0]
        raise TypeError(
            f"{parameter} must be a Spark DataFrame, but is a {package}.{type(value).__name__}"
        )
    return value


def number(parameter: str, value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise wrong_type(parameter, "a number", value)
    return float(value)


def optional_number(parameter: str, value: object) -> float | None:
    return None if value is None else number(parameter, value)


def integer(parameter: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise wrong_type(parameter, "an integer", value)
    return int(value)


def text(parameter: str, value: object, meaning: str = "a column's name") -> str:
    if not isinstance(value, str):
        raise wrong_type(parameter, meaning, value)
    return str(value)


def new_name(parameter: str, value: object) -> str | None:
    meaning = f'the name of a new column, such as "{parameter}"'
    return None if value is None else text(parameter, value, meaning)


def names(parameter: str, value: object) -> list[str]:
    return [text(parameter, each) for each in _as_list(value)]


def expressions(parameter: str, value: object, meaning: str) -> list[Column | str]:
    for each in _as_list(value):
        if not isinstance(each, (Column, str)):
            raise wrong_type(parameter, meaning, each)
    return _as_list(value)


def recall_arguments(recall: float | None) -> list[Column]:
    """The optional last argument of ``nearest_by`` and ``approx_within``."""
    if recall is None:
        return []
    if not 0 < number("recall", recall) <= 1:
        raise ValueError(f"recall must be above 0 and at most 1, such as 0.95, but is {recall}")
    return [F.lit(float(recall))]


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [] if value is None else [value]
