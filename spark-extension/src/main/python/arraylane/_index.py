"""Vector indexes. ``table`` is written as in SQL: ``db.items``, or ``delta.`/data/items```."""

from __future__ import annotations

from typing import Any

from pyspark.sql import DataFrame, SparkSession

from arraylane._call import call_in


def create_index(
    spark: SparkSession,
    table: str,
    name: str,
    column: str,
    metric: str = "cosine",
    *,
    if_not_exists: bool = False,
) -> None:
    """Builds an index, which every search of the table with a recall then uses.

    ``table`` is a name as in SQL, of a Parquet, Delta or Iceberg table. ``metric`` is ``cosine``,
    ``l2`` or ``inner_product``.
    """
    _run(spark, "CREATE", table, name=name, column=column, metric=metric, lenient=if_not_exists)


def refresh_index(spark: SparkSession, table: str, name: str) -> None:
    """Adds the table's new files to the index, and removes deleted rows.

    Searches are right without it, but read the new files whole.
    """
    _run(spark, "REFRESH", table, name=name)


def drop_index(spark: SparkSession, table: str, name: str, *, if_exists: bool = False) -> None:
    """Removes the index's files."""
    _run(spark, "DROP", table, name=name, lenient=if_exists)


def indexes(spark: SparkSession, table: str) -> DataFrame:
    """A row for each of the table's indexes.

    Its columns are ``name``, ``column``, ``metric``, ``indexed_files``, ``unindexed_files`` and
    ``bytes``.
    """
    return call_in(spark, "arraylane_index", {"action": "SHOW", "table": table})


def _run(spark: SparkSession, action: str, table: str, lenient: bool = False, **more: Any) -> None:
    arguments = {"action": action, "table": table, "lenient": int(lenient), **more}
    # A Connect server may run a command each time that it is sent, so it is sent just once.
    call_in(spark, "arraylane_index", arguments, analyze=False).collect()
