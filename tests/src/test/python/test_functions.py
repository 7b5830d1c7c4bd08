import re
import zipfile

import arraylane
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from arraylane import functions as A
from conftest import ROOT
from pyspark.errors import AnalysisException, SparkRuntimeException
from pyspark.sql import functions as F


@pytest.fixture
def df(spark):
    rows = [(1, [3.0, 4.0, 0.0]), (2, None), (3, [0.0, 0.0, 0.0])]
    return spark.createDataFrame(rows, "id INT, v ARRAY<FLOAT>").select(
        "id", A.to_fixed_array("v", 3).alias("v")
    )


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


def test_sql_java_and_python_have_the_same_functions(spark):
    sql = {f.name for f in spark.catalog.listFunctions() if "arraylane" in (f.className or "")}
    # It makes a table, not a Column.
    sql.remove("kmeans")
    java = spark._jvm.org.apache.spark.util.Utils.classForName(
        "io.arraylane.functions", True, False
    )
    assert {method.getName() for method in java.getDeclaredMethods()} == sql
    assert set(A.__all__) == sql
    assert all(getattr(A, name).__doc__ for name in A.__all__)


def test_each_function_calls_its_namesake(df):
    pairs = [name for name in A.__all__ if re.search("product|distance|similarity", name)]
    calls = {f"{name}(v, array(1, 2, 2))": getattr(A, name)("v", [1, 2, 2]) for name in pairs}
    calls |= {
        "array_norm(v)": A.array_norm(df.v),
        "array_normalize(v)": A.array_normalize("v"),
        "array_value(id, 7)": A.array_value("id", F.lit(7)),
        "array_length(v)": A.array_length("v"),
        "array_length(array_value(v), 2)": A.array_length(A.array_value("v"), np.int64(2)),
        "list_extract(v, -2)": A.list_extract("v", -2),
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
    assert spark.range(1).select(A._vector(query)).first()[0] == query
    with pytest.raises(ValueError, match=r"shape \(1, 3\)"):
        A.array_norm(np.zeros((1, 3)))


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


def test_the_wheel_is_typed_and_holds_only_our_jar():
    with zipfile.ZipFile(next(ROOT.glob("tests/target/wheels/*.whl"))) as wheel:
        assert "arraylane/py.typed" in wheel.namelist()
    with zipfile.ZipFile(arraylane.jar_path()) as jar:
        classes = [name for name in jar.namelist() if name.endswith(".class")]
    assert classes and all(name.startswith("io/arraylane/") for name in classes)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(spark, page, tmp_path, monkeypatch, capsys):
    """Each block runs, and prints what its lines that start with `# ->` say."""
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / page).read_text()))
    exec(code, {})
    expected = re.findall(r"(?m)^# -> (.*)$", code)
    assert expected and capsys.readouterr().out.splitlines() == expected
