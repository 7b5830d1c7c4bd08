"""A job that runs queries with and without faults, and prints what it saw as JSON."""

import json
import sys
from pathlib import Path

import arraylane
import psutil
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

folder = Path(sys.argv[1])
spark = SparkSession.builder.config("spark.scheduler.minRegisteredResourcesRatio", "1")
spark = spark.config("spark.cores.max", "2").config("spark.locality.wait", "0").getOrCreate()


def once(name, fault):
    """A UDF that returns its argument, but meets the fault the first time that it is 1."""

    def passing(value):
        if value == 1 and not (folder / name).exists():
            (folder / name).touch()
            fault()
        return value

    return F.udf(passing, "long", useArrow=False)


def fail():
    raise OSError("a fault in mid-scan")


def kill_own_executor():
    next(each for each in psutil.Process().parents() if each.name() == "java").kill()


def scan(flag):
    scored = table.select("id", F.expr("array_norm(list_transform(v, x -> x * 2F))").alias("n"))
    return scored.select(F.sum(F.floor("n") + flag((F.col("id") == 3500).cast("long")))).first()[0]


def join(flag, last_task):
    # The shuffle makes the order of left rows differ from one attempt to the next.
    left = table.where("id % 10 = 0").repartition(3, "id").toDF("a", "u")
    pairs = arraylane.nearest_join(left, table, 3, F.expr("array_distance(u, v)"))
    # The executor dies in the last merging task, and takes shuffled rows and pairs with it.
    last = (F.spark_partition_id() == last_task).cast("long")
    return sorted([row.a, row.id] for row in pairs.select("a", "id", flag(last)).collect())


seen = {"before": [row.asDict() for row in arraylane.diagnose(spark)]}
rows = spark.range(0, 4000, 1, 2).selectExpr(
    "id", "transform(sequence(1, 64), i -> sin(hash(id, i)))::FLOAT[64] AS v"
)
rows.write.parquet(str(folder / "table"))
table = spark.read.parquet(str(folder / "table"))

seen["scan"] = scan(lambda value: value)
seen["scan_with_fault"] = scan(once("scan", fail))
seen["scan_failed"] = (folder / "scan").exists()
seen["join"] = join(lambda value: value, 0)
seen["joins_with_fault"] = []
for limit, last_task in ("10m", 1), ("-1", 3):
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", limit)
    seen["joins_with_fault"].append(join(once(f"killed{limit}", kill_own_executor), last_task))
seen["executors_killed"] = len(list(folder.glob("killed*")))
print(json.dumps(seen))
