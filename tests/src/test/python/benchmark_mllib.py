"""MLlib's k-means, which is too slow to run in full."""

from __future__ import annotations

from time import perf_counter

from benchmark_tables import Run, count, inertia
from pyspark.ml.clustering import KMeans, KMeansModel
from pyspark.ml.functions import array_to_vector
from pyspark.sql import SparkSession

# One row in this many is clustered.
STRIDE = 10
TIMED_ITERATIONS = 2


def kmeans(folder: str, clusters: int, iterations: int, heap: str) -> Run:
    """Scales up the time of a few warm iterations on cached rows, with the quicker solver.

    Reading and seeding are left out, in MLlib's favour.
    """
    builder = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.memory", heap)
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
    )
    with builder.getOrCreate() as spark:
        sample = spark.read.parquet(folder).where(f"id % {STRIDE} = 0")
        rows = sample.select(array_to_vector(sample.v).alias("features")).repartition(2).cache()
        sampled = rows.count()

        def fit(solver: str, passes: int) -> tuple[float, KMeansModel]:
            started = perf_counter()
            model = KMeans(
                k=clusters, maxIter=passes, tol=0, initMode="random", seed=1, solver=solver
            ).fit(rows)
            return perf_counter() - started, model

        once, solver = min((fit(each, 1)[0], each) for each in ["row", "block"] * 2)
        longer, model = fit(solver, 1 + TIMED_ITERATIONS)
        each_iteration = (longer - once) / TIMED_ITERATIONS
        return Run(
            each_iteration * iterations * count(folder) / sampled,
            inertia(folder, model.clusterCenters()),
            f"time scaled from {each_iteration:.2f} s an iteration on {sampled:,} rows ({solver} "
            f"solver); its inertia is after {1 + TIMED_ITERATIONS} such iterations",
        )
