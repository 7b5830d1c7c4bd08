"""Prints the K nearest rows, by cosine distance, to each of the first three rows.

Run it as: spark-submit --jars ARRAYLANE_JAR nearest_rows.py PATH COLUMN K
"""

import argparse

import arraylane
from arraylane.functions import array_cosine_distance
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

QUERIES = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="a Parquet file or folder")
    parser.add_argument("column", help="its vector column")
    parser.add_argument("k", type=int, help="how many neighbours")
    arguments = parser.parse_args()

    spark = arraylane.configure(SparkSession.builder).getOrCreate()
    rows = spark.read.parquet(arguments.path)
    vector = F.col("`" + arguments.column.replace("`", "``") + "`")
    queries = (
        rows.select(vector.alias("_vector"))
        .dropna()
        .limit(QUERIES)
        .withColumn("_query", F.monotonically_increasing_id())
    )
    distance = array_cosine_distance("_vector", vector)
    (
        arraylane.nearest_join(queries, rows, arguments.k, distance)
        .withColumn("_distance", distance)
        .drop("_vector", arguments.column)
        .orderBy("_query", "_distance")
        .show(QUERIES * arguments.k, truncate=False)
    )
    spark.stop()


if __name__ == "__main__":
    main()
