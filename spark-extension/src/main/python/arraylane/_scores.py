"""Distances and similarities that remember ``asc_nulls_first()``.

In a window and over Spark Connect, Spark passes it on as ``asc()``, for which the extension puts
NULL distances last.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from pyspark.sql import Column
from pyspark.sql import functions as F

# The steps through which the extension follows a distance.
_OPERATORS = ("neg", "add", "radd", "sub", "rsub", "mul", "rmul", "truediv")
_STEPS = ("alias", "name", "cast", "astype", *(f"__{each}__" for each in _OPERATORS))


def as_score(column: Column) -> Column:
    """The same column, as an instance of a subclass of its own class: classic or Connect."""
    kind: type = type(column)
    score: Column = object.__new__(_score_class(kind))
    vars(score).update(vars(column), _plain=column)
    return score


@functools.cache
def _score_class(base: type) -> type[Column]:
    def step(name: str) -> Callable[..., Column]:
        return lambda self, *args, **kwargs: as_score(getattr(self._plain, name)(*args, **kwargs))

    methods: dict[str, Any] = {name: step(name) for name in _STEPS}
    # Connect's own asc() calls asc_nulls_first().
    methods["asc"] = lambda self: self._plain.asc()
    # The analyzer does not take coalesce(x) for a distance, and the optimizer unwraps it.
    methods["asc_nulls_first"] = lambda self: F.coalesce(self._plain).asc_nulls_first()
    return type("Column", (base,), methods)
