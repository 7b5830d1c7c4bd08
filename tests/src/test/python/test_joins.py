import ast
import re
from pathlib import Path

import arraylane
import numpy as np
import pandas as pd
import pytest
from arraylane import functions as A
from pyspark.ml.linalg import Vectors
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


def test_pandas_and_mllib_are_accepted(spark):
    vectors = [Vectors.dense(1, 0, 0), Vectors.sparse(3, {2: 5}), Vectors.sparse(3, {0: 1}), None]
    items = spark.createDataFrame(list(enumerate(vectors)), ["id", "v"])
    queries = pd.DataFrame({"name": ["z"], "v": [np.array([0, 0, 4], dtype=np.float32)]})
    joined = arraylane.nearest_join(queries, items, 1, "l2", vector="v", score="d")
    assert rows(joined, "name", "id", "d", "v_right") == [("z", 1, 1, vectors[1])]
    assert rows(arraylane.deduplicate(items, "v", distance=0, order_by="id"), "id") == [
        (0,),
        (1,),
        (3,),
    ]
    assert rows(arraylane.kmeans(items, "v", 2), "centroid", "size") == [
        ([0, 0, 5], 1),
        ([1, 0, 0], 2),
    ]


def test_only_one_module_uses_pysparks_private_members():
    for path in Path(arraylane.__file__).parent.glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        private = [
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute) and re.match("_(?!_|plain$)", node.attr)
        ]
        assert bool(private) == (path.name == "_pyspark.py"), (path.name, private)


@pytest.mark.parametrize(
    ("error", "advice", "changes"),
    [
        (TypeError, "DataFrame or a numpy matrix", {"left": [[1, 2]]}),
        (ValueError, r"pass vector\[None\]", {"left": np.zeros(2)}),
        (TypeError, "right must be a Spark DataFrame", {"right": np.zeros((2, 2))}),
        (TypeError, "k must be an integer", {"k": 1.5}),
        (ValueError, "k must be from 1 to", {"k": 0}),
        (ValueError, "one of .cosine, hamming", {"by": "dot"}),
        (ValueError, "needs vector", {"vector": None}),
        (ValueError, "no column w among", {"vector": ("my.v", "w")}),
        (ValueError, "array of numbers, but is string", {"vector": "g"}),
        (ValueError, "'inner' or 'left'", {"how": "full"}),
        (ValueError, "on must name one column", {"on": ["g", "day"]}),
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
        (ValueError, "pass one of", {"distance": 1}),
        (ValueError, "pass one of", {"similarity": None}),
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
