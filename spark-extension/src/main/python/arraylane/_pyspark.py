"""Every use of PySpark's private members, so that a new PySpark is checked against one file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyspark.sql import Column, DataFrame, GroupedData, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.utils import is_remote


def is_classic(spark: SparkSession) -> bool:
    return not type(spark).__module__.startswith("pyspark.sql.connect")


def builder_options(builder: object) -> dict[str, Any] | None:
    """The settings of ``SparkSession.builder``, to be changed in place. None for anything else."""
    return getattr(builder, "_options", None)


def running_context() -> Any:
    # Imported late, since a Connect client has none.
    from pyspark import SparkContext

    return SparkContext._active_spark_context


def launch_jvm(options: Mapping[str, Any]) -> Any:
    """Starts the JVM with these settings, but no Spark in it."""
    from pyspark import SparkConf, SparkContext

    SparkContext._ensure_initialized(conf=SparkConf(loadDefaults=False).setAll([*options.items()]))
    return SparkContext._jvm


def jvm(spark: SparkSession) -> Any:
    return spark._jvm


def java_session(spark: SparkSession) -> Any:
    return spark._jsparkSession


def to_java(value: Any) -> Any:
    """The JVM's object behind a DataFrame or a Column. Py4J converts any other value."""
    if isinstance(value, DataFrame):
        return value._jdf
    return value._jc if isinstance(value, Column) else value


def remote_table_function(spark: SparkSession, name: str, arguments: list[Any]) -> DataFrame:
    """Calls a table function over Connect, with DataFrames, Columns and constants as arguments."""
    from pyspark.sql.connect.column import Column as RemoteColumn
    from pyspark.sql.connect.expressions import SubqueryExpression
    from pyspark.sql.connect.functions import lit

    columns = [
        RemoteColumn(SubqueryExpression(each._plan, subquery_type="table_arg"))  # type: ignore[arg-type]
        if isinstance(each, DataFrame)
        else lit(each)
        for each in arguments
    ]
    functions: Any = spark.tvf
    result: DataFrame = functions._fn(name, *columns)
    return result


def grouped_frame(grouped: GroupedData) -> DataFrame:
    """The DataFrame on which ``groupBy`` was called."""
    return grouped._df


def lambda_column(f: Callable[..., Column]) -> Column:
    """PySpark has no public way to make a lambda for a function of another library."""
    if is_remote():
        from pyspark.sql.connect.column import Column as RemoteColumn
        from pyspark.sql.connect.functions import builtin as connect

        return RemoteColumn(connect._create_lambda(f))
    return Column(F.builtin._create_lambda(f))
