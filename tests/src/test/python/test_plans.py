"""Where our operators meet those of Spark's that only Python reaches."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from arraylane import functions as A
from pyspark.sql import Column, DataFrame, SparkSession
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
