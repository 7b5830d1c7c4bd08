"""Exclusions, groups, ranks and search, held to numpy on seeded points."""

import os

import arraylane
import numpy as np
import pyarrow as pa
import pytest

K = 3


@pytest.fixture(scope="module")
def data(spark):
    """Small integers, so that there are ties and copies. Some vectors and groups are NULL."""
    random = np.random.default_rng(int(os.environ.get("SEED", "1")))

    def vectors(count):
        values = random.integers(-3, 4, (count, 3)).astype(float).tolist()
        return [None, [np.nan, 0.0, 0.0], *values[2:]]

    users = pa.table({"user": range(30), "v": vectors(30)})
    items = pa.table(
        {
            "item": range(200),
            "category": random.choice([None, "a", "b"], 200).tolist(),
            "doc": random.choice([None, *range(12)], 200).tolist(),
            "v": vectors(200),
        }
    )
    left, right = (
        np.array([v or [np.nan] * 3 for v in each["v"].to_pylist()]) for each in (users, items)
    )
    distances = np.linalg.norm(left[:, None] - right, axis=2)
    # Users from 20 on have no history, and user 5 has seen everything.
    is_seen = (distances < 3) & (random.random(distances.shape) < 0.7)
    is_seen[20:], is_seen[5] = False, True
    seen = [*np.argwhere(is_seen).tolist(), [25, None], [None, 7]]
    frames = [spark.createDataFrame(each).repartition(2) for each in (users, items)]
    frames.append(spark.createDataFrame(pa.table(list(zip(*seen)), ["user", "item"])))
    return frames, items.to_pylist(), distances, is_seen


@pytest.mark.parametrize(
    "forms",
    [["exclude"], ["per"], ["distinct_by"], ["exclude", "per", "distinct_by", "recall"]],
    ids="+".join,
)
def test_each_form_gives_the_nearest_that_it_allows(data, forms):
    (users, items, seen), rows, distances, is_seen = data
    values = dict(exclude=seen, per="category", distinct_by="doc", recall=0.99)
    options = {form: values[form] for form in forms}
    allowed = ~np.isnan(distances) & ~(is_seen & ("exclude" in forms))

    def group(item):
        return rows[item]["category"] if "per" in forms else None

    def identity(item):
        return rows[item]["doc"] if "distinct_by" in forms else item

    best = {}
    for user, item in np.argwhere(allowed).tolist():
        of_group = best.setdefault((user, group(item)), {})
        of_group[identity(item)] = min(of_group.get(identity(item), np.inf), distances[user, item])
    expected = {key: sorted(found.values())[:K] for key, found in best.items()}

    options.update(vector="v", score="d", rank="n")
    result = arraylane.nearest_join(users, items, K, "l2", "left", **options).collect()
    unmatched = [(row.user, row.d, row.n) for row in result if row.item is None]
    assert sorted(unmatched) == [(u, None, None) for u in np.flatnonzero(~allowed.any(axis=1))]
    found = {}
    for row in sorted((row for row in result if row.item is not None), key=lambda row: row.n):
        assert allowed[row.user, row.item] and row.d == pytest.approx(distances[row.user, row.item])
        found.setdefault((row.user, group(row.item)), []).append(row)
    assert found.keys() == expected.keys()
    # So few rows are searched exactly, whatever the recall.
    for key, matches in found.items():
        assert [row.d for row in matches] == pytest.approx(expected[key])
        assert [row.n for row in matches] == list(range(1, len(matches) + 1))
        assert len({identity(row.item) for row in matches}) == len(matches)


def test_search_gives_one_vectors_nearest_rows_in_order(data):
    (_, items, _), rows, _, _ = data
    query = np.array([1.0, 2.0, -0.5])
    vectors = np.array([row["v"] or [np.nan] * 3 for row in rows])
    with np.errstate(invalid="ignore"):
        cosines = vectors @ query / np.linalg.norm(vectors, axis=1) / np.linalg.norm(query)
    ordered = -np.sort(-cosines[~np.isnan(cosines)])
    for k, recall in (10, None), (500, None), (10, 0.99):
        hits = arraylane.search(items, "v", query, k, recall=recall)
        assert hits.columns == [*items.columns, "score"]
        found = hits.collect()
        assert [row.score for row in found] == pytest.approx(ordered[:k])
        assert [row.score for row in found] == pytest.approx(cosines[[row.item for row in found]])


def test_a_stream_gets_ranks_and_exclusions(spark, data, tmp_path):
    (users, items, seen), *_ = data
    users.write.parquet(str(tmp_path / "users"))
    stream = spark.readStream.schema(users.schema).parquet(str(tmp_path / "users"))
    streamed, batch = (
        arraylane.nearest_join(
            left, items, K, "l2", vector="v", exclude=seen, score="d", rank="n"
        ).select("user", "n", "d")
        for left in (stream, users)
    )
    writer = streamed.writeStream.format("memory").queryName("ranked").trigger(availableNow=True)
    writer.option("checkpointLocation", str(tmp_path / "checkpoint")).start().awaitTermination()
    assert sorted(spark.table("ranked").collect()) == sorted(batch.collect()) != []
