"""Passes a call's arguments to the table function of the same name, which does all the work."""

from __future__ import annotations

from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from arraylane import _pyspark
from arraylane._session import java_api, require_server


def call(function: str, **arguments: Any) -> DataFrame:
    """The first argument is a DataFrame. Others may also be Columns, constants or lists of those.

    An argument that is None is left out.
    """
    return call_in(next(iter(arguments.values())).sparkSession, function, arguments)


def call_in(
    spark: SparkSession, function: str, arguments: dict[str, Any], analyze: bool = True
) -> DataFrame:
    """The same, for a function that takes no DataFrame."""
    lists = {
        name: value if isinstance(value, list) else [value]
        for name, value in arguments.items()
        if value is not None
    }
    try:
        if _pyspark.is_classic(spark):
            java = {name: [*map(_pyspark.to_java, values)] for name, values in lists.items()}
            calls = java_api(spark, "planning.Calls")
            return DataFrame(calls.run(_pyspark.java_session(spark), function, java), spark)
        require_server(spark)
        flat = [item for name, values in lists.items() for each in values for item in (name, each)]
        result = _pyspark.remote_table_function(spark, "arraylane_call", [function, *flat])
        if analyze:
            # Connect would otherwise report a wrong argument only when the result is first used.
            _ = result.schema
        return result
    except AnalysisException as error:
        details = error.getMessageParameters() or {}
        if details.get("sqlExpr") == f'"{function}"':
            raise ValueError(f"{function}: {details['msg']}") from None
        raise
