"""Where our operators meet those of Spark's that only Python reaches."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from arraylane import functions as A
from conftest import ROOT
from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

ROWS = 3000
# Each query, and how many rows it gives.
QUERIES = {
    "SELECT id, v FROM {t}": ROWS,
    "SELECT id, v FROM {t} WHERE array_norm(v) > 15999": ROWS - 1000,
    "SELECT id, transform(v, x -> x * 1F) AS v FROM {t}": ROWS,
}


@pytest.fixture(scope="module")
def wide(spark: SparkSession, tmp_path_factory: pytest.TempPathFactory) -> DataFrame:
    """Each element is its row's id. We would cut these rows into many batches."""
    path: Path = tmp_path_factory.mktemp("data") / "wide.parquet"
    values = np.repeat(np.arange(ROWS, dtype=np.float32), 256)
    vectors = pa.ListArray.from_arrays(np.arange(ROWS + 1) * 256, values)
    pq.write_table(pa.table({"id": np.arange(ROWS), "v": vectors}), path)
    return spark.read.parquet(str(path))


@pytest.fixture
def arrow_cache(spark: SparkSession) -> Iterator[None]:
    """Spark reads this setting once for each JVM, so it is changed from within."""
    if pyspark.__version__ < "4.3":
        pytest.skip("the Arrow cache is new in Spark 4.3")
    key, package = "spark.sql.cache.serializer", "org.apache.spark.sql.execution.columnar"
    conf = spark._jsparkSession.sessionState().conf()
    relations = getattr(getattr(spark._jvm, f"{package}.InMemoryRelation$"), "MODULE$")
    conf.setConfString(key, f"{package}.ArrowCachedBatchSerializer")
    relations.clearSerializer()
    yield
    spark.catalog.clearCache()
    conf.unsetConf(key)
    relations.clearSerializer()


def first_and_batch_size(column: str) -> Column:
    @F.pandas_udf("first FLOAT, size INT")
    def describe(vectors: pd.Series) -> pd.DataFrame:
        return pd.DataFrame({"first": np.stack(vectors)[:, 0], "size": len(vectors)})

    return describe(column)


def assert_one_whole_batch(frame: DataFrame, rows: int) -> None:
    found = frame.select("id", first_and_batch_size("v")).collect()
    assert [(id, *seen) for id, seen in found] == [(i, i, rows) for i in range(ROWS - rows, ROWS)]


@pytest.mark.parametrize("query", QUERIES)
def test_a_pandas_udf_gets_whole_batches(spark: SparkSession, wide: DataFrame, query: str) -> None:
    assert_one_whole_batch(spark.sql(query, t=wide), QUERIES[query])


def test_an_arrow_cache_below_and_above_our_operators(
    spark: SparkSession, wide: DataFrame, arrow_cache: None
) -> None:
    for query, rows in QUERIES.items():
        assert_one_whole_batch(spark.sql(query, t=wide).cache(), rows)
        spark.catalog.clearCache()
    cached = wide.cache()
    for query, rows in QUERIES.items():
        assert_one_whole_batch(spark.sql(query, t=cached), rows)


def test_null_distances_sort_last_unless_asked(spark: SparkSession) -> None:
    rows = spark.createDataFrame([(1, None), (2, [1.0])], "id INT, v ARRAY<DOUBLE>")
    scored = rows.withColumn("d", A.array_distance("v", [0]))
    keys = ["d", F.asc("d"), scored.d.asc(), F.asc_nulls_first("d"), scored.d.asc_nulls_first()]
    assert [scored.sort(key).first().id for key in keys] == [2, 2, 2, 1, 1]
    distance, flipped = A.array_distance("v", [0]), 1 - A.array_inner_product("v", [1]) / 2
    keys = [distance, flipped.asc(), distance.asc_nulls_first(), F.asc_nulls_first(flipped)]
    places = [F.row_number().over(Window.orderBy(key)) for key in [*keys, F.coalesce("d")]]
    assert list(scored.select("id", *places).sort("id").first()) == [1, 2, 2, 1, 1, 1]


def new_jvm_session(spark: SparkSession, with_extension: bool) -> Any:
    """It has a catalog of its own, and the functions that the generated plans call."""

    def batch_length(lists: pd.Series) -> pd.Series:
        assert len(lists) > 0, "an empty batch"
        return lists.map(lambda each: -1.0 if each is None else float(len(each)))

    def batch_half(values: pd.Series) -> pd.Series:
        assert len(values) > 0, "an empty batch"
        return values / 2

    conf, key = spark.sparkContext._jsc.sc().conf(), "spark.sql.extensions"
    extensions = conf.get(key)
    try:
        if not with_extension:
            conf.remove(key)
        session = spark._jsparkSession.builder().create()
    finally:
        conf.set(key, extensions)
    for name, function in {
        "row_half": F.udf(lambda x: None if x is None else x / 2, "double", useArrow=False),
        "batch_half": F.pandas_udf(batch_half, "double"),
        "batch_length": F.pandas_udf(batch_length, "double"),
    }.items():
        session.udf().registerPython(name, function._unwrapped._judf)
    return session


@pytest.fixture
def shape_run(spark: SparkSession, tmp_path: Path) -> Iterator[Any]:
    """The Java suite's generator of plan shapes, in this JVM."""
    jvm, new_array = spark._jvm, spark.sparkContext._gateway.new_array
    classes = new_array(jvm.java.net.URL, 1)
    classes[0] = jvm.java.io.File(str(ROOT / "tests/target/test-classes")).toURI().toURL()
    parent = jvm.org.apache.spark.util.Utils.getContextOrSparkClassLoader()
    kind = jvm.java.net.URLClassLoader(classes, parent).loadClass("io.arraylane.shapes.ShapeRun")
    arguments = new_array(jvm.java.lang.Object, 3)
    arguments[:] = [new_jvm_session(spark, True), new_jvm_session(spark, False), str(tmp_path)]
    run = kind.getConstructors()[0].newInstance(arguments)
    yield run
    run.close()
    spark._jsparkSession.setActiveSession(spark._jsparkSession)


def test_generated_plans_with_python_functions(shape_run: Any) -> None:
    seeds = itertools.count(int(os.environ.get("SEED", 0)))
    with_python = (s for s in seeds if re.search("row_half|batch_", shape_run.sql(s)))
    for seed in itertools.islice(with_python, int(os.environ.get("SHAPES", 8))):
        shape_run.check(seed)
    print(shape_run.toString())
    assert list(shape_run.faults()) == []
    assert shape_run.shareWithOurOperators() > 0.2
    assert shape_run.shareWithRows() > 0.7
