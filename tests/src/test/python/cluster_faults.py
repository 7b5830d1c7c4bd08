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


def join(flag, left_rows, recall=1):
    # The shuffle makes the order of rows differ from one attempt to the next.
    rows = table.repartition(3, "id")
    left = rows.where(left_rows).selectExpr("id AS a", "v AS u")
    pairs = left.join(rows, F.expr(f"nearest_by(array_distance(u, v), 3, {recall})"))
    # The executor dies in the second task of the last stage, and takes stored rows and pairs along.
    second = (F.spark_partition_id() == 1).cast("long")
    found = pairs.select("a", "id", F.col("v")[0].alias("x"), flag(second))
    return sorted([row.a, row.id, row.x] for row in found.collect())


def clusters():
    return [list(row) for row in arraylane.kmeans(table, "v", 20).orderBy("cluster").collect()]


seen = {"before": [row.asDict() for row in arraylane.diagnose(spark)]}
vector = "transform(sequence(1, 64), i -> sin(hash(id % 200, i)) + sin(hash(id, i)))::FLOAT[64]"
rows = spark.range(0, 4000, 1, 2).selectExpr("id", f"{vector} AS v")
rows.write.parquet(str(folder / "table"))
# Spark cannot infer the schema of a list while Kryo demands registration.
table = spark.read.schema("id BIGINT, v ARRAY<FLOAT>").parquet(str(folder / "table"))

seen["scan"] = scan(lambda value: value)
seen["scan_with_fault"] = scan(once("scan", fail))
seen["scan_failed"] = (folder / "scan").exists()
seen["clusters"] = [clusters(), clusters()]
# Small blocks, so that a few thousand rows make blocks, a self-join, and cells.
spark.conf.set("spark.arraylane.batchBytes", "200b")
joins = {"blocked": ("id % 10 = 0", 1), "self": ("true", 1), "cells": ("id > 0", 0.8)}
seen["joins"] = [join(lambda value: value, *each) for each in joins.values()]
seen["joins_with_fault"] = [
    join(once(f"killed-{name}", kill_own_executor), *each) for name, each in joins.items()
]
seen["executors_killed"] = len(list(folder.glob("killed*")))
print(json.dumps(seen))
