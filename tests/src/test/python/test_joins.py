import arraylane
import numpy as np
import pyarrow as pa
import pytest
from arraylane import functions as A
from pyspark.sql import functions as F


@pytest.fixture
def points(spark):
    return spark.sql(
        "SELECT id, g, if(x IS NULL, NULL, array(float(x), 0F)) AS `my.v` FROM VALUES"
        " (1, 'a', 0), (2, 'a', 1), (3, 'b', 3), (4, 'a', 7), (5, 'a', NULL) t(id, g, x)"
    )


def rows(frame, *columns):
    return sorted(map(tuple, frame.select(*columns).collect()), key=str)


def test_a_self_join_with_keys_a_score_and_a_rank(points):
    options = dict(vector="my.v", on="g", where="id <> id_right", score="d", rank="n")
    joined = arraylane.nearest_join(points, points, 2, "l2", "left", **options)
    assert joined.columns == ["id", "g", "my.v", "id_right", "my.v_right", "d", "n"]
    assert rows(joined.where("id > 2"), "id", "id_right", "d", "n") == [
        (3, None, None, None),
        (4, 1, 7, 2),
        (4, 2, 6, 1),
        (5, None, None, None),
    ]


def test_a_metrics_name_beside_aliases(points):
    left, right = points.where("id = 3").alias("a"), points.alias("b")
    other = F.col("a.id") != F.col("b.id")
    joined = arraylane.nearest_join(left, right, 1, "l1", vector="my.v", where=other)
    assert rows(joined, "id", "id_right") == [(3, 2)]


def test_a_matrix_of_queries_ranks_in_the_scores_direction(points):
    queries = np.array([[1, 0], [-1, 0]], dtype=np.float32)
    named = arraylane.nearest_join(queries, points, 2, "inner_product", vector="my.v", rank="n")
    assert named.columns == ["query", "id", "g", "my.v", "n"]
    negated = -A.array_inner_product("query_vector", "`my.v`")
    for joined in named, arraylane.nearest_join(queries.astype(int), points, 2, negated, rank="n"):
        assert rows(joined, "query", "n", "id") == [(0, 1, 4), (0, 2, 3), (1, 1, 1), (1, 2, 2)]


def test_duplicates_are_the_rows_that_deduplicate_drops(spark):
    random = np.random.default_rng(1)
    values = [None, 0, 1, 2]
    data = [
        (i, random.choice(values), random.choice(values), [float(random.integers(40))])
        for i in range(150)
    ]
    data += [(i, 0, 0, v) for i, v in enumerate([None, None, [np.nan], [np.nan]], 150)]
    df = spark.createDataFrame(pa.table(list(zip(*data)), ["id", "key", "quality", "v"]))
    options = dict(distance=1, order_by=[df.quality.desc_nulls_first(), "id"], on="key")

    def place(row):
        return -9 if row[2] is None else -row[2], row[0]

    def matches(a, b):
        scored = a[3] and b[3] and abs(a[3][0] - b[3][0]) <= 1
        return scored and a[1] is not None and a[1] == b[1] and place(b) < place(a)

    going = {a[0] for a in data if any(matches(a, b) for b in data)}
    pairs = rows(arraylane.duplicates(df, "v", **options), "id", "id_right")
    assert sorted(a for a, _ in pairs) == sorted(going)
    assert all(matches(data[a], data[b]) for a, b in pairs)
    staying = arraylane.deduplicate(df, "v", **options)
    assert staying.columns == df.columns
    assert sorted(row.id for row in staying.collect()) == sorted(set(range(154)) - going)
    assert "ArraylaneNearestJoin" in staying._jdf.queryExecution().executedPlan().toString()


def test_one_of_rows_that_tie_stays(spark):
    df = spark.range(30).selectExpr("0 AS tied", "array(100F, float(id % 3)) AS v")
    assert arraylane.deduplicate(df, "v", similarity=0.9, order_by="tied").count() == 1


@pytest.mark.parametrize(
    ("error", "advice", "changes"),
    [
        (TypeError, "DataFrame or a numpy matrix", {"left": [[1, 2]]}),
        (ValueError, r"pass vector\[None\]", {"left": np.zeros(2)}),
        (TypeError, "right must be a Spark DataFrame", {"right": np.zeros((2, 2))}),
        (TypeError, "k must be an integer", {"k": 1.5}),
        (ValueError, "k must be from 1 to", {"k": 0}),
        (ValueError, 'one of "cosine", "l2"', {"by": "dot"}),
        (ValueError, 'needs vector="name"', {"vector": None}),
        (ValueError, "one column of right", {"vector": ("my.v", "w")}),
        (TypeError, "array of numbers or BINARY, but is string", {"vector": "g"}),
        (ValueError, '"inner" or "left"', {"how": "full"}),
        (ValueError, "on: 'day' must name", {"on": ["g", "day"]}),
        (TypeError, "a Column or SQL text", {"where": True}),
        (TypeError, "name of a new column", {"score": True}),
        (ValueError, "rank must name a new column", {"rank": "ID"}),
        (ValueError, "at most 1", {"recall": 95}),
    ],
)
def test_a_wrong_join_says_what_to_pass(points, error, advice, changes):
    call = dict(left=points, right=points, k=1, by="l2", vector="my.v")
    with pytest.raises(error, match=advice):
        arraylane.nearest_join(**call | changes)


@pytest.mark.parametrize(
    ("error", "advice", "changes"),
    [
        (ValueError, "Pass one of", {"distance": 1}),
        (ValueError, "Pass one of", {"similarity": None}),
        (ValueError, "from -1 to 1", {"similarity": 95}),
        (TypeError, "must be a number", {"similarity": "0.9"}),
        (ValueError, "at least 0", {"similarity": None, "distance": np.nan}),
        (ValueError, "which row is earlier", {"order_by": []}),
        (TypeError, "a name, a Column", {"order_by": 1}),
    ],
)
def test_a_wrong_deduplication_says_what_to_pass(points, error, advice, changes):
    with pytest.raises(error, match=advice):
        arraylane.deduplicate(points, "my.v", **dict(similarity=0.9, order_by="id") | changes)
