import re

import arraylane
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from arraylane import functions as A
from pyspark.errors import AnalysisException, SparkRuntimeException
from pyspark.sql import functions as F
from pyspark.sql.types import FloatType


@pytest.fixture
def df(spark):
    rows = [(1, [3.0, 4.0, 0.0]), (2, None), (3, [0.0, 0.0, 0.0])]
    return spark.createDataFrame(rows, "id INT, v ARRAY<FLOAT>").select(
        "id", A.to_fixed_array("v", 3).alias("v")
    )


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def test_sql_java_and_python_have_the_same_functions(spark):
    ours = [f for f in spark.catalog.listFunctions() if "arraylane" in (f.className or "")]
    # A table function makes no Column.
    sql = {f.name for f in ours if not f.className.endswith(".TableFunction")}
    java = spark._jvm.org.apache.spark.util.Utils.classForName(
        "io.arraylane.functions", True, False
    )
    assert {method.getName() for method in java.getDeclaredMethods()} == sql
    assert set(A.__all__) == sql | {"lit"}
    assert all(getattr(A, name).__doc__ for name in A.__all__)


def test_each_function_calls_its_namesake(df):
    pairs = [name for name in A.__all__ if re.search("product|distance|similarity", name)]
    pairs = [name for name in pairs if not re.search("hamming|jaccard", name)]
    calls = {f"{name}(v, array(1, 2, 2))": getattr(A, name)("v", [1, 2, 2]) for name in pairs}
    summaries = "list_sum", "list_avg", "list_argmin", "list_argmax", "array_to_bits"
    summaries += "list_min", "list_max", "list_grade_up", "list_value"
    calls |= {f"{name}(v)": getattr(A, name)("v") for name in summaries}
    calls |= {
        "list_filter(v, (x, i) -> x > i)": A.list_filter("v", lambda x, i: x > i),
        "list_reduce(v, (a, x) -> a - x)": A.list_reduce("v", lambda a, x: a - x),
        "list_reduce(v, (a, x, i) -> a + i, 5)": A.list_reduce("v", lambda a, x, i: a + i, 5),
        "array_maxsim(array(array(1, 2, 3)), array(v))": A.array_maxsim([[1, 2, 3]], F.array("v")),
        "array_jaccard_distance(X'F0', X'70')": A.array_jaccard_distance(b"\xf0", [0x70]),
        "array_norm(v)": A.array_norm(df.v),
        "array_normalize(v)": A.array_normalize("v"),
        "array_value(id, 7)": A.array_value("id", F.lit(7)),
        "array_length(v)": A.array_length("v"),
        "array_length(array_value(v), 2)": A.array_length(A.array_value("v"), np.int64(2)),
        "list_extract(v, -2)": A.list_extract("v", -2),
        "list_select(v, array(2, 9, 1))": A.list_select("v", np.array([2, 9, 1])),
        "list_select(v, array())": A.list_select("v", []),
        "list_slice(v, id, -2)": A.list_slice("v", "id", -2),
        "list_slice(v, 3, 1, -2)": A.list_slice("v", 3, 1, -2),
        "list_grade_up(v, 'DESC')": A.list_grade_up("v", "desc"),
        "list_extract(v, id)": A.list_extract("v", "id"),
        "'[1]'::INT[1]": A.to_fixed_array(F.lit("[1]"), 1, "int"),
        "transform(v, x -> x * id)": A.list_transform("v", lambda x: x * df.id),
        "transform(v, (x, i) -> x + i)": A.list_transform("v", lambda x, i: x + i),
    }
    assert df.select(*calls.values()).collect() == df.selectExpr(*calls).collect()


@pytest.mark.parametrize("make", [list, tuple, np.array, np.float32, pd.Series])
def test_a_query_vector_is_one_literal_and_never_widens(df, make):
    scored = df.select(A.array_distance("v", make([0, 0, 12])))
    assert [row[0] for row in scored.collect()] == [13, None, 12]
    assert scored.dtypes[0][1] == "float"
    assert "[0.0, 0.0, 12.0]" in scored._jdf.queryExecution().logical().toString()


def test_a_query_vector_keeps_its_bits(spark):
    query = [0.1, -1e-320, 1.7976931348623157e308, float("inf")]
    assert spark.range(1).select(A.lit(query)).first()[0] == query
    with pytest.raises(ValueError, match=r"shape \(1, 3\)"):
        A.array_norm(np.zeros((1, 3)))


def test_algebra_and_quantising_agree_with_numpy(spark):
    random = np.random.default_rng(1)
    v, q = random.standard_normal((2, 70), dtype=np.float32)
    matrix = random.standard_normal((9, 70), dtype=np.float32)
    rows = spark.createDataFrame([(v.tolist(),)], "v ARRAY<FLOAT>")
    halves = A.array_to_bytes("v", np.float16)
    found = rows.select(
        0.7 * rows.v - A.lit(q) / 3,
        A.array_matmul(matrix, "v"),
        A.array_to_bits("v"),
        A.array_hamming_distance(A.array_to_bits("v"), np.packbits(q > 0)),
        halves,
        A.array_from_bytes(halves, "float16"),
    ).first()
    assert found[0] == (0.7 * v - q / 3).tolist()
    assert np.allclose(found[1], matrix @ v, atol=1e-5)
    assert (found[2], found[3]) == (np.packbits(v > 0).tobytes(), np.sum((v > 0) != (q > 0)))
    assert (found[4], found[5]) == (v.astype("<f2").tobytes(), v.astype("f2").tolist())

    bits = rows.select(A.array_to_bits("v").alias("b"))
    queries = np.packbits(q[None] > 0, axis=1)
    assert (
        arraylane.nearest_join(queries, bits, 1, "hamming", vector="b", score="s").first().s
        == found[3]
    )


def test_a_lambda_keeps_float_unless_asked(df):
    bodies = [lambda x: x * 2, lambda x: F.sqrt(x) / 2.5, lambda x: x.cast("double") * 2]
    kinds = df.select(*(A.list_transform("v", each) for each in bodies)).dtypes
    assert [kind for _, kind in kinds] == ["array<float>", "array<float>", "array<double>"]


def test_grouped_data_takes_vectors(df):
    assert df.groupBy().avg("v", "id").first()[:] == ([1.5, 2, 0], 2)
    assert df.groupBy(F.lit(1)).sum("v").first()[1] == [3, 4, 0]
    with pytest.raises(AnalysisException):
        df.selectExpr("string(id) AS s").groupBy().avg("s")


def test_a_long_constant_prints_short(spark):
    rows = spark.range(3).selectExpr("array_repeat(float(id), 768) AS v")
    first, second = np.random.default_rng(1).random((2, 768))
    scored = rows.select(A.array_distance("v", first), A.array_distance("v", second))
    assert len(set(scored.columns)) == 2 and max(map(len, scored.columns)) < 200
    assert len(plan(scored)) < 1500


@pytest.mark.parametrize("make", [np.float32, np.float16, np.int64, lambda m: m.tolist()])
def test_a_large_matrix_keeps_its_bits(spark, make):
    matrix = make(100 * np.random.default_rng(1).standard_normal((70, 90)).T)
    rows = spark.range(1).select(A.lit(matrix), A.lit(matrix[::-1]))
    assert np.array_equal(rows.first()[0], matrix)
    assert len(set(rows.columns)) == 2 and max(map(len, rows.columns)) < 200
    element = "float" if make in (np.float32, np.float16) else "double"
    assert rows.select(F.typeof(A.lit(matrix))).first()[0] == f"{element}[70][90]"


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        (np.broadcast_to(np.float32(1), (4097, 4096)), "at most 64 MiB"),
        (np.broadcast_to(1.0, (4096, 4096)), "float32 it takes half"),
        (np.zeros(100_001), "at most 100,000"),
        ([[1.0, None]] * 3000, "cannot hold None"),
        ([[1.0, 2.0]] * 3000 + [[1.0]], r"the sizes \[1, 2\]"),
    ],
)
def test_a_constant_beyond_the_limits_is_refused(matrix, words):
    with pytest.raises(ValueError, match=words):
        A.lit(matrix)


def test_pysparks_types_and_numpy_vectors_are_arguments(df):
    sized = df.select(A.to_fixed_array(np.ones(2), 2, FloatType()).alias("v"))
    assert sized.selectExpr("typeof(v)").first()[0] == "float[2]"
    assert all(row.extension for row in arraylane.diagnose(df.sparkSession))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda df: arraylane.configure(df.sparkSession), TypeError, "SparkSession.builder"),
        (lambda df: arraylane.register(df), TypeError, "a SparkSession"),
        (lambda df: arraylane.diagnose(None), TypeError, "a SparkSession"),
        (lambda df: arraylane.kmeans("df", "v", 2), TypeError, "a Spark DataFrame"),
        (lambda df: arraylane.kmeans(df, "v", 2.5), TypeError, "k must be an integer"),
        (lambda df: arraylane.kmeans(df, "w", 2), ValueError, "must name one column"),
        (lambda df: arraylane.kmeans(df, "v", 2, metric="ip"), ValueError, "'l2' or 'cosine'"),
        (lambda df: A.array_norm(3), TypeError, "a list of numbers"),
        (lambda df: A.array_norm(df), TypeError, "a list of numbers"),
        (lambda df: A.array_norm(["a"]), TypeError, "a number or None"),
        (lambda df: A.array_norm([]), ValueError, "at least one element"),
        (lambda df: A.array_matmul([[1], [1, 2]], "v"), ValueError, "rows of one size"),
        (lambda df: A.list_select("v", [1.5]), TypeError, "each of indexes must be an integer"),
        (lambda df: A.list_grade_up("v", "down"), ValueError, "'ASC' or 'DESC'"),
        (lambda df: A.array_value(1, 2), TypeError, "a Column"),
        (lambda df: A.to_fixed_array("v", 2.0), TypeError, "size must be an integer"),
        (lambda df: A.to_fixed_array("v", 2, float), TypeError, "FloatType"),
        (lambda df: A.list_transform("v", df.id), TypeError, "a function of"),
        (lambda df: A.list_reduce("v", lambda x: x), ValueError, "the running value"),
        (lambda df: A.array_to_bytes("v", "half"), ValueError, "float16"),
        (lambda df: A.array_hamming_distance("v", [0.5]), TypeError, "bytes"),
        (lambda df: A.approx_within(df.id, "near"), TypeError, "bound must be a number"),
    ],
)
def test_a_wrong_call_says_what_to_pass(df, call, error, words):
    with pytest.raises(error, match=re.escape(words)):
        call(df)


def test_errors_are_pysparks_with_our_message(df):
    with pytest.raises(AnalysisException, match=r"sizes differ \(left is 3, right is 2\)"):
        df.select(A.array_distance("v", [1, 2]))
    with pytest.raises(SparkRuntimeException) as raised:
        df.select(A.to_fixed_array("v", 2)).collect()
    assert "expected size 2, but found size 3" in str(raised.value).splitlines()[0]
    with pytest.raises(AnalysisException, match="one vector from each side"):
        other = df.select(df.v.alias("w"))
        arraylane.nearest_join(df, other, 1, A.array_distance("v", "v"))


def test_nearest_join(df):
    left, right = df.alias("a"), df.alias("b")
    joined = arraylane.nearest_join(left, right, 1, A.array_dot_product("a.v", "b.v"), how="left")
    ids = joined.where("a.id < 3").select("a.id", "b.id")
    assert sorted(map(tuple, ids.collect())) == [(1, 1), (2, None)]
    assert "ArraylaneNearestJoin" in plan(ids)


@pytest.mark.parametrize("arrow", ["true", "false"])
def test_arrays_cross_to_python_and_back(spark, circle, arrow):
    spark.conf.set("spark.sql.execution.arrow.pyspark.enabled", arrow)
    spark.conf.set("spark.sql.execution.arrow.pyspark.fallback.enabled", "false")
    rows = spark.read.parquet(circle).toDF("id", "v").where("id < 2")
    assert rows.selectExpr("typeof(v)").first()[0] == "float[2]"
    unit = rows.select("id", A.array_normalize("v").alias("v"))
    assert unit.collect()[0].v == [1, 0]
    assert list(unit.toPandas().v[0]) == [1, 0]
    assert unit.toArrow()["v"].type.value_type == pa.float32()

    @F.pandas_udf("array<float>")
    def doubled(vectors: pd.Series) -> pd.Series:
        return vectors * 2

    assert unit.select(A.array_norm(doubled("v"))).first()[0] == 2
    assert rows.select(F.udf(len, "int")("v")).first()[0] == 2

    matrix = np.array([[3, 4], [5, 12]], dtype=np.float32)
    from_pandas = spark.createDataFrame(pd.DataFrame({"v": matrix.tolist()}))
    from_numpy = spark.createDataFrame(matrix).select(A.array_value("_1", "_2").alias("v"))
    for frame in from_pandas, from_numpy:
        norms = frame.select(A.array_norm(A.to_fixed_array("v", 2, "float")))
        assert [row[0] for row in norms.collect()] == [5, 13]
