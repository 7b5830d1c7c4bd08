"""De-duplication: a row goes if an earlier row that is kept is within a threshold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyspark.sql import Column, DataFrame

from arraylane._arguments import expressions, frame, names, new_name, optional_number, text
from arraylane._call import call


def deduplicate(
    df: DataFrame,
    vector: str,
    *,
    similarity: float | None = None,
    distance: float | None = None,
    order_by: Column | str | Sequence[Column | str],
    on: str | Sequence[str] | None = None,
    recall: float | None = None,
    against: DataFrame | None = None,
) -> DataFrame:
    """Goes through the rows in order, and drops each that is near a row that was kept.

    So every dropped row has a survivor within the threshold. Rows with no score stay.

    :param vector: the name of the vectors' column
    :param similarity: the least cosine similarity of a duplicate
    :param distance: in place of that, its greatest Euclidean distance
    :param order_by: what makes a row earlier, as for ``DataFrame.orderBy``. Ties are settled by the
        rows' contents, and of equal rows exactly one stays
    :param on: names of columns in which a duplicate must be equal
    :param recall: the share of the matching pairs to find; without it, the result is exact
    :param against: rows that are already kept. They come first, and are not returned

    >>> deduplicate(texts, "v", similarity=0.95, order_by=texts.quality.desc())
    """
    rule = _rule(df, vector, similarity, distance, on, recall)
    return call("deduplicate", **rule, **_order(order_by, against))


def duplicates(
    df: DataFrame,
    vector: str,
    *,
    similarity: float | None = None,
    distance: float | None = None,
    order_by: Column | str | Sequence[Column | str],
    on: str | Sequence[str] | None = None,
    recall: float | None = None,
    against: DataFrame | None = None,
) -> DataFrame:
    """The rows that :func:`deduplicate` drops, each once, beside the nearest earlier kept row.

    That row's columns have the suffix ``_right``. Those in ``on`` are not repeated.
    """
    rule = _rule(df, vector, similarity, distance, on, recall)
    return call("duplicates", **rule, **_order(order_by, against))


def duplicate_groups(
    df: DataFrame,
    vector: str,
    *,
    id: str = "id",
    similarity: float | None = None,
    distance: float | None = None,
    on: str | Sequence[str] | None = None,
    recall: float | None = None,
    group: str = "group",
) -> DataFrame:
    """Adds ``group``: the least ``id`` among the rows that a chain of duplicates connects.

    The other arguments are those of :func:`deduplicate`.

    >>> duplicate_groups(texts, "v", id="id", similarity=0.95)
    """
    rule = _rule(df, vector, similarity, distance, on, recall)
    return call("duplicate_groups", **rule, id=text("id", id), group=new_name("group", group))


def _rule(
    df: object, vector: object, similarity: object, distance: object, on: object, recall: object
) -> dict[str, Any]:
    return {
        "df": frame("df", df),
        "vector": text("vector", vector),
        "similarity": optional_number("similarity", similarity),
        "distance": optional_number("distance", distance),
        "on": names("on", on),
        "recall": optional_number("recall", recall),
    }


def _order(order_by: object, against: object) -> dict[str, Any]:
    return {
        "order_by": expressions("order_by", order_by, "a name, a Column or a list of those"),
        "against": None if against is None else frame("against", against),
    }
