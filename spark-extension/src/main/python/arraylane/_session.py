"""Turning Arraylane on in a session, and checking on it."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import Any
from weakref import WeakSet

from pyspark.errors import ParseException
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F

from arraylane import _pyspark
from arraylane._arguments import wrong_type
from arraylane._grouped import extend_grouped_data
from arraylane._pyspark import is_classic

_EXTENSION = "io.arraylane.ArraylaneExtensions"
_EXTENSIONS = "spark.sql.extensions"
_JARS = "spark.jars"
_WITH_FUNCTIONS: WeakSet[SparkSession] = WeakSet()


def jar_path() -> str:
    """The jar inside this package, for ``--jars`` or for a cluster's libraries."""
    return str(next(Path(__file__).parent.glob("arraylane-spark_*.jar")))


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Adds the jar and the extension to those already set, and returns the builder.

    >>> spark = arraylane.configure(SparkSession.builder).getOrCreate()
    """
    options = _pyspark.builder_options(builder)
    if options is None:
        wanted = "SparkSession.builder, before the session starts (for one that runs, see register)"
        raise wrong_type("builder", wanted, builder)
    options[_JARS] = _merged(options.get(_JARS), jar_path())
    options[_EXTENSIONS] = _merged(options.get(_EXTENSIONS), _EXTENSION)
    start = builder.getOrCreate

    # Only the JVM knows what spark-submit and spark-defaults.conf have set, and starting it now
    # would fix its memory before the builder is complete.
    def get_or_create() -> SparkSession:
        if not _is_connect(options):
            _merge_with_launcher(options)
        session = start()
        extend_grouped_data()
        return session

    builder.getOrCreate = get_or_create  # type: ignore[method-assign]
    return builder


def register(spark: SparkSession) -> None:
    """Adds the functions to a running session that has the jar but not the extension.

    There they check sizes but return plain lists. The type syntax, the batch operators and the
    Parquet reader need ``spark.sql.extensions``, which only a new session reads.
    """
    _require_session(spark)
    if is_classic(spark):
        java_api(spark).register(_pyspark.java_session(spark))
    else:
        require_server(spark)
    extend_grouped_data()


def diagnose(spark: SparkSession) -> list[Row]:
    """The version and SIMD state of the driver, and of each executor that takes a small task.

    Each row has ``process``, ``version``, ``simd``, ``bits`` and, if SIMD is off, ``reason``.
    ``extension`` is false in a session that lacks the type and the fast operators.
    """
    _require_session(spark)
    extension = _has_extension(spark)
    if not extension:
        # The caller's session stays as it is.
        spark = spark.newSession() if is_classic(spark) else spark
        register(spark)
    tasks = int(spark.conf.get("spark.sql.shuffle.partitions") or 1)
    if is_classic(spark):
        tasks = 8 * spark.sparkContext.defaultParallelism
    # Spark evaluates a projection of VALUES on the driver.
    places = [spark.sql("VALUES (1)"), spark.range(0, tasks, 1, tasks)]
    driver, executors = (
        rows.select(F.call_function("arraylane_diagnose").alias("state"))
        .select("state.*", F.lit(extension).alias("extension"))
        .collect()
        for rows in places
    )
    return driver + sorted(set(executors))


def require_functions() -> None:
    """Says what to do, where Spark would only call a function of ours unresolved."""
    spark = SparkSession.getActiveSession()
    if spark is None or spark in _WITH_FUNCTIONS:
        return
    if _has_functions(spark):
        _WITH_FUNCTIONS.add(spark)
        extend_grouped_data()
        return
    if is_classic(spark):
        java_api(spark)
    # The column may yet be meant for another session, or come before a call of register.
    warnings.warn(f"The active session lacks Arraylane's functions. {_remedy()}", stacklevel=4)


def require_server(spark: SparkSession) -> None:
    if spark not in _WITH_FUNCTIONS and not _has_functions(spark):
        raise RuntimeError(f"The Connect server lacks Arraylane. Start it with: {_launch_line()}")
    _WITH_FUNCTIONS.add(spark)
    extend_grouped_data()


def java_api(spark: SparkSession, name: str = "Arraylane") -> Any:
    jvm = _pyspark.jvm(spark)
    if not _has_jar(jvm):
        raise RuntimeError(f"This Spark lacks the Arraylane jar. {_remedy()}")
    return getattr(jvm, f"io.arraylane.{name}")


def _require_session(spark: object) -> None:
    if not hasattr(type(spark), "createDataFrame"):
        raise wrong_type("spark", "a SparkSession", spark)


def _has_functions(spark: SparkSession) -> bool:
    return spark.catalog.functionExists("arraylane_diagnose")


def _has_extension(spark: SparkSession) -> bool:
    try:
        spark.sql("SELECT CAST(NULL AS FLOAT[1])")
    except ParseException:
        return False
    return True


def _remedy() -> str:
    return (
        "Make the session with arraylane.configure(SparkSession.builder).getOrCreate(), "
        f"or start Spark with: {_launch_line()}"
    )


def _launch_line() -> str:
    return f"--jars {jar_path()} --conf {_EXTENSIONS}={_EXTENSION}"


def _has_jar(jvm: Any) -> bool:
    return bool(jvm.org.apache.spark.util.Utils.classIsLoadable(_EXTENSION))


def _is_connect(options: dict[str, Any]) -> bool:
    mode = options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", ""))
    return "spark.remote" in options or "SPARK_REMOTE" in os.environ or mode == "connect"


def _merge_with_launcher(options: dict[str, Any]) -> None:
    # Imported late, since a Connect client has none.
    from pyspark import SparkConf

    if (running := _pyspark.running_context()) is not None:
        if _EXTENSION not in (running.getConf().get(_EXTENSIONS) or ""):
            warnings.warn(
                "Spark is already running without Arraylane. Stop it first, or attach the jar "
                "and call arraylane.register(spark).",
                stacklevel=3,
            )
        return
    for key, ours in ((_JARS, jar_path()), (_EXTENSIONS, _EXTENSION)):
        options[key] = _merged(options[key], without=ours)
        if not options[key]:
            del options[key]
    jvm = _pyspark.launch_jvm(options)
    launched = SparkConf()
    options[_EXTENSIONS] = _merged(launched.get(_EXTENSIONS), options.get(_EXTENSIONS), _EXTENSION)
    jars = _merged(launched.get(_JARS), options.get(_JARS))
    if "arraylane-spark_" not in jars:
        jars = _merged(jars, jar_path())
    options[_JARS] = jars
    if not _has_jar(jvm):
        loader = jvm.Thread.currentThread().getContextClassLoader()
        loader.addURL(jvm.java.io.File(jar_path()).toURI().toURL())


def _merged(*lists: str | None, without: str = "") -> str:
    """One item of each file name, since the launcher respells a path as a URI."""
    items: dict[str, str] = {}
    for item in (item.strip() for each in lists for item in (each or "").split(",")):
        if item and item != without:
            items.setdefault(Path(item).name, item)
    return ",".join(items.values())
