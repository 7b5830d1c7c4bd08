"""Each way in, as a user starts it: in a process of its own, outside the checkout."""

import os
import re
import sys

import arraylane
import nbformat
import pyspark
import pytest
from conftest import EXTENSION, LOCAL, ROOT, free_port, run, server
from nbclient import NotebookClient

EVERY_CALL = ROOT / "tests/src/test/python/every_call.py"
PRELUDE = """
import arraylane
from arraylane import functions as A
from pyspark.sql import SparkSession
builder = SparkSession.builder.config("spark.ui.enabled", "false")
"""


@pytest.fixture
def python(tmp_path):
    def script(code, **environment):
        return run([sys.executable, "-c", PRELUDE + code], tmp_path, env=os.environ | environment)

    return script


def test_configure_keeps_what_the_builder_and_the_defaults_set(python, tmp_path):
    (tmp_path / "builder.jar").write_bytes(b"PK\x05\x06" + bytes(18))
    (tmp_path / "spark-defaults.conf").write_text("spark.sql.extensions com.example.Other\n")
    output = python(
        """
spark = arraylane.configure(builder.config("spark.jars", "builder.jar")).getOrCreate()
print(spark.conf.get("spark.jars"), spark.conf.get("spark.sql.extensions"))
print(spark.sql("SELECT typeof(array(1)::FLOAT[1])").first()[0])
""",
        SPARK_CONF_DIR=str(tmp_path),
    )
    assert output.count("builder.jar") == output.count(arraylane.jar_path()) == 1
    assert "com.example.Other,io.arraylane.ArraylaneExtensions\nfloat[1]" in output


def test_register_in_a_running_session(python):
    output = python(f"""
builder = builder.config("spark.sql.shuffle.partitions", "2")
spark = builder.config("spark.jars", arraylane.jar_path()).getOrCreate()
df = spark.createDataFrame([(1, [3.0, 4.0]), (2, [0.0, 1.0])], "id INT, v ARRAY<DOUBLE>")
print(arraylane.diagnose(spark)[0].extension, spark.catalog.functionExists("array_norm"))
arraylane.register(spark)
print(df.selectExpr("typeof(to_fixed_array(v, 2))", "array_norm(v)").first()[:])
other = df.toDF("other", "w")
print(arraylane.nearest_join(df, other, 1, A.array_dot_product("v", "w")).sort("id").first().other)
print(arraylane.diagnose(spark)[0].simd)
try:
    df.select(A.to_fixed_array("v", 3)).collect()
except Exception as error:
    print(error)
exec(open({str(EVERY_CALL)!r}).read())
""")
    assert "every call works" in output
    assert output.startswith("False False\n('array<double>', 5.0)\n1\nTrue\n")
    assert "expected size 3, but found size 2" in output


def test_the_largest_constant_fits_in_the_default_heap(python):
    output = python("""
import numpy as np
spark = arraylane.configure(builder.master("local[2]").config("spark.driver.memory", "1g"))
rows = spark.getOrCreate().range(0, 4, 1, 2).selectExpr("array_repeat(float(id), 4096) AS v")
matrix = np.eye(4096, dtype=np.float32) * np.arange(4096, dtype=np.float32)
print([row[0][-1] for row in rows.select(A.array_matmul(A.lit(matrix), "v")).collect()])
""")
    assert "[0.0, 4095.0, 8190.0, 12285.0]" in output


@pytest.mark.skipif(
    not pyspark.__version__.startswith("4.1."), reason="the formats' jars are 4.1's"
)
def test_every_call_beside_delta_and_iceberg(python, tmp_path):
    jars = set()
    for group, artifact, version in [
        ("io.delta", "delta-spark_4.1_2.13", "4.4.1"),
        ("org.apache.iceberg", "iceberg-spark-runtime-4.1_2.13", "1.12.0"),
    ]:
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
        plugin = [f"-Dplugin.group={group}", f"-Dplugin.artifact={artifact}"]
        options = [f"-Dplugin.version={version}", f"-Dmdep.outputFile={tmp_path / 'classpath'}"]
        run(["mvn", "-q", "-B", goal, "-Dspark=4.1.2", *plugin, *options], ROOT / "tests/runtime")
        classpath = (tmp_path / "classpath").read_text().split(os.pathsep)
        jars |= {jar for jar in classpath if re.search("delta|iceberg|unitycatalog", jar)}
    output = python(
        """
import os
ours = "io.arraylane.ArraylaneExtensions"
theirs = (
    "io.delta.sql.DeltaSparkSessionExtension,"
    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"
)
builder = (
    builder.config("spark.jars", os.environ["JARS"])
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
)
for order in f"{ours},{theirs}", f"{theirs},{ours}":
    with builder.config("spark.sql.extensions", order).getOrCreate() as spark:
        parser = spark._jsparkSession.sessionState().sqlParser()
        print(parser.parsePlan("VACUUM t").nodeName(), arraylane.diagnose(spark)[0].extension)
        exec(open(os.environ["CALLS"]).read())
""",
        JARS=",".join([arraylane.jar_path(), *jars]),
        CALLS=str(EVERY_CALL),
    )
    assert output == "VacuumTableCommand True\nevery call works\n" * 2


def test_a_session_without_the_jar_is_told_what_to_add(python):
    output = python("""
spark = builder.getOrCreate()
for call in lambda: arraylane.register(spark), lambda: A.array_norm("v"):
    try:
        call()
    except RuntimeError as error:
        print(error)
""")
    assert output.count("arraylane.configure(") == 2
    assert f"--jars {arraylane.jar_path()} --conf {EXTENSION}" in output


def test_spark_connect(python, circle, tmp_path):
    port = free_port()
    command = [
        *["spark-submit", "--master", "local[2]", "--jars", arraylane.jar_path(), *LOCAL],
        *["--conf", EXTENSION, "--conf", "spark.connect.grpc.binding.address=127.0.0.1"],
        *["--conf", f"spark.connect.grpc.binding.port={port}"],
        *["--conf", "spark.sql.shuffle.partitions=2"],
        *["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"],
    ]
    with server(command, port, tmp_path):
        output = python(
            """
import os
import numpy as np
spark = builder.remote(os.environ["SERVER"]).getOrCreate()
arraylane.register(spark)
df = spark.read.parquet(os.environ["DATA"]).toDF("id", "v")
print(df.select(A.array_distance(A.list_transform("v", lambda x, i: x + i), [1, 4])).first()[0])
print(df.select(df.v.cast("double[2]")).selectExpr("typeof(v)").first()[0])
left, right = df.where("id = 50").alias("a"), df.alias("b")
joined = arraylane.nearest_join(left, right, 3, A.array_distance("a.v", "b.v")).select("b.id")
print(sorted(row.id for row in joined.collect()), [row.simd for row in arraylane.diagnose(spark)])
joined.explain()
scored = df.selectExpr("id", "array_distance(if(id = 7, NULL, v), array(1, 0)) AS d")
stated = spark.sql("SELECT id FROM {t} ORDER BY d NULLS FIRST", t=scored)
print("first:", scored.sort("d").first().id, stated.first().id)
gappy = df.selectExpr("id", "if(id = 7, NULL, v) AS v")
distance = 2 * A.array_distance("v", [1, 0])
print("keys:", [gappy.sort(key).first().id for key in (distance.asc(), distance.asc_nulls_first())])
print("matrix:", df.select(A.list_sum(A.array_matmul(np.ones((3000, 2)), [1, 2]))).first()[0])
query = np.array([df.where("id = 50").first().v], dtype=np.float32)
ranked = arraylane.nearest_join(query, df, 3, "cosine", vector="v", rank="n")
others = arraylane.nearest_join(df, df, 2, "l2", vector="v", where="id <> id_right", rank="n")
print("ranks:", [row.id for row in ranked.sort("n").collect()], end=" ")
print([row.id_right for row in others.where("id = 50").sort("n").collect()])
rule = dict(similarity=0.9, order_by=df.id.desc())
print("last:", arraylane.deduplicate(df, "v", **rule).agg({"id": "max"}).first()[0])
one = df.where("id = 50").selectExpr("id AS user", "v AS taste")
own = arraylane.nearest_join(one, df, 1, A.array_distance(one.taste, df.v), where=df.id > 60)
print("own:", own.select(one.user, df.id).first()[:])
exec(open(os.environ["CALLS"]).read())
df.write.saveAsTable("indexed")
arraylane.create_index(spark, "indexed", "near", "v")
arraylane.refresh_index(spark, "indexed", "near")
assert arraylane.indexes(spark, "indexed").first()[:3] == ("near", "v", "cosine")
arraylane.drop_index(spark, "indexed", "near")
assert not arraylane.indexes(spark, "indexed").collect()
first = df.where("id = 0").select((2 * df.v + A.lit([1, 3])).alias("v"))
print("algebra:", first.groupBy().avg("v").first()[0], arraylane.diagnose(spark)[0].extension)
print("fold:", first.select(A.list_reduce("v", lambda total, x: total * x, 2)).first()[0])
""",
            SERVER=f"sc://127.0.0.1:{port}",
            DATA=circle,
            CALLS=str(EVERY_CALL),
        )
    assert output.startswith("3.0\ndouble[2]\n[49, 50, 51] [True, True]\n")
    assert "ArraylaneNearestJoin" in output
    assert "first: 0 7\nkeys: [0, 7]\nmatrix: 9000.0" in output
    assert "ranks: [50, 49, 51] [49, 51]" in output
    assert "last: 99\nown: (50, 61)\nevery call works" in output
    assert "algebra: [3.0, 3.0] True\nfold: 18.0" in output


def test_spark_sql_runs_the_scripts(tmp_path):
    scripts = [path.read_text() for path in sorted(ROOT.glob("examples/*.sql"))]
    (tmp_path / "all.sql").write_text("\n".join(scripts))
    command = ["spark-sql", "--jars", arraylane.jar_path(), "--conf", EXTENSION, *LOCAL]
    output = run([*command, "--conf", "spark.sql.shuffle.partitions=2", "-f", "all.sql"], tmp_path)
    expected = [line[4:] for text in scripts for line in text.splitlines() if line[:3] == "-->"]
    rows = [line.replace("\t", " | ") for line in output.splitlines() if "\t" in line]
    assert [row.replace(", ", ",") for row in rows] == [row.replace(", ", ",") for row in expected]


def test_the_notebook(tmp_path):
    notebook = nbformat.read(ROOT / "examples/vectors.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text", "") for output in outputs)
    assert "shutil.rmtree" in text and "ArraylaneIndexSearch" in text
    assert int(re.search(r"(\d+) groups have more than one row", text)[1]) > 50
    gone, left = map(int, re.search(r"(\d+) near-duplicates, (\d+) rows left", text).groups())
    assert 50 < gone < 1000 < left
    assert f"8 clusters of {left} rows" in text
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
