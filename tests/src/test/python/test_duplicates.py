"""De-duplication, held to numpy on seeded points with NULL, NaN, ties and copies."""

import os

import arraylane
import numpy as np
import pyarrow as pa
import pytest
from pyspark.sql import functions as F

SEED = int(os.environ.get("SEED", "1"))
SCHEMA = "id LONG, key LONG, quality LONG, v ARRAY<DOUBLE>"


def points(random, count, first_id=0):
    """Small integers, so that there are copies and ties, and distances are exact."""
    vectors = random.integers(-4, 5, (count, 3)).astype(float).tolist()
    for at in random.choice(count, 9, replace=False):
        vectors[at] = [None, [np.nan, 1.0, 1.0], [0.0, 0.0, 0.0]][at % 3]
    keys = random.choice([None, 0, 0, 0, 1], count)
    qualities = random.choice([None, 0, 1], count)
    return list(zip(range(first_id, first_id + count), keys, qualities, vectors))


def table(spark, rows):
    return spark.createDataFrame(
        pa.table(list(zip(*rows)), ["id", "key", "quality", "v"]), SCHEMA
    ).repartition(3)


def costs(rows, rule):
    """Smaller is nearer, and infinity is no duplicate."""
    v = np.array([row[3] or [np.nan] * 3 for row in rows])
    keys = np.array([row[1] for row in rows], dtype=float)
    if "distance" in rule:
        cost, limit = np.linalg.norm(v[:, None] - v, axis=2), rule["distance"]
    else:
        norms = np.linalg.norm(v, axis=1)
        with np.errstate(invalid="ignore"):
            cost, limit = -(v @ v.T) / np.outer(norms, norms), -rule["similarity"]
    return np.where((cost <= limit) & (keys[:, None] == keys), cost, np.inf)


@pytest.mark.parametrize(
    ("rule", "corpus_size"), [({"distance": 2}, 0), ({"similarity": 0.9123}, 30)]
)
def test_the_result_is_that_of_going_through_the_rows(spark, rule, corpus_size):
    random = np.random.default_rng(SEED)
    batch = points(random, 300)
    corpus = points(random, corpus_size, 1000) if corpus_size else []
    ordered = corpus + sorted(batch, key=lambda row: (row[2] is not None, -(row[2] or 0), row[0]))
    ids = np.array([row[0] for row in ordered])
    cost = costs(ordered, rule)
    is_kept = np.arange(len(ordered)) < len(corpus)
    survivors = {}
    for at in range(len(corpus), len(ordered)):
        to_kept = np.where(is_kept, cost[at], np.inf)
        is_kept[at] = to_kept.min() == np.inf
        if not is_kept[at]:
            survivors[ids[at]] = ids[to_kept <= to_kept.min() + 1e-12]

    df = table(spark, batch)
    order = [df.quality.desc_nulls_first(), "id"]
    options = dict(rule, order_by=order, on="key", against=table(spark, corpus) if corpus else None)
    kept = arraylane.deduplicate(df, "v", **options)
    assert kept.columns == df.columns
    assert sorted(row.id for row in kept.collect()) == sorted(ids[is_kept & (ids < 1000)])
    removed = arraylane.duplicates(df, "v", **options).collect()
    assert sorted(row.id for row in removed) == sorted(survivors) and len(removed) > 50
    assert all(row.id_right in survivors[row.id] for row in removed)


def test_groups_are_the_connected_components(spark):
    rows = points(np.random.default_rng(SEED), 300)
    is_near = np.isfinite(costs(rows, {"distance": 1})) | np.eye(len(rows), dtype=bool)
    groups = np.arange(len(rows))
    for _ in rows:
        groups = np.where(is_near, groups, len(rows)).min(axis=1)
    found = arraylane.duplicate_groups(table(spark, rows), "v", distance=1, on="key")
    assert sorted((row.id, row.group) for row in found.collect()) == list(enumerate(groups))
    assert np.bincount(groups).max() > 3


def test_one_of_rows_that_tie_stays_and_their_contents_say_which(spark):
    df = spark.range(30).selectExpr("0 AS tied", "array(100F, float(id % 3)) AS v", "map(1, 2) m")
    one, other = (
        arraylane.deduplicate(rows, "v", similarity=0.9, order_by="tied").collect()
        for rows in (df, df.sort(F.desc("v")))
    )
    assert len(one) == 1 and one == other


def test_a_replayed_batch_gives_the_same_table(spark, tmp_path):
    source, corpus, checkpoint = (tmp_path / name for name in ("source", "corpus", "checkpoint"))
    corpus.mkdir()
    numbers = []

    def ingest(batch, number):
        numbers.append(number)
        stored = batch.sparkSession.read.schema("id LONG, v ARRAY<FLOAT>, batch LONG")
        earlier = stored.parquet(str(corpus)).where(F.col("batch") < number)
        kept = arraylane.deduplicate(batch, "v", distance=1, order_by="id", against=earlier)
        kept.write.mode("overwrite").parquet(f"{corpus}/batch={number}")

    def run_stream():
        stream = spark.readStream.schema("id LONG, v ARRAY<FLOAT>").parquet(str(source))
        writer = stream.writeStream.foreachBatch(ingest).trigger(availableNow=True)
        writer.option("checkpointLocation", str(checkpoint)).start().awaitTermination()
        return sorted((row.batch, row.id) for row in spark.read.parquet(str(corpus)).collect())

    for ids in (0, 4), (4, 10):
        rows = spark.range(*ids).selectExpr("id", "if(id % 5 = 0, NULL, array(float(id))) AS v")
        rows.write.mode("append").parquet(str(source))
        first = run_stream()
    # As if the driver had died after the write, and before it noted the batch as done.
    for commit in (checkpoint / "commits").glob("*1*"):
        commit.unlink()
    assert run_stream() == first == [(0, 0), (0, 1), (0, 3), (1, 5), (1, 6), (1, 8)]
    assert numbers == [0, 1, 1]
