"""Makes each call once, in the active session. The tests run it in every kind of session."""

import arraylane
import numpy as np
from pyspark.sql import SparkSession


def check(spark):
    def rows(frame, *columns):
        return sorted(map(tuple, frame.select(*columns).collect()))

    # No name may be taken for SQL, a parameter or a format.
    v = "v'); :k {df} ?"
    df = spark.range(5).selectExpr("id", "id % 2 AS odd", "array(float(id * id), 0F) AS v")
    df = df.withColumnRenamed("v", v)
    seen = spark.createDataFrame([(4, 3)], "id LONG, id_right LONG")
    options = dict(vector=v, where="id <> id_right", exclude=seen, score="d", rank="n")
    joined = arraylane.nearest_join(df, df, 2, "l2", **options).where("id = 4")
    assert rows(joined, "n", "id_right", "d") == [(1, 2, 12), (2, 1, 15)]
    for recall in None, 0.9:
        hits = arraylane.search(df, v, np.array([8.0, 0.0]), 2, "l2", recall).collect()
        assert [(row.id, row.score) for row in hits] == [(3, 1), (2, 4)]
    rule = dict(distance=3, order_by=df.id.desc())
    assert rows(arraylane.deduplicate(df, v, **rule), "id") == [(0,), (2,), (3,), (4,)]
    going = arraylane.duplicates(df, v, **rule, against=df.where("id = 4"))
    assert rows(going, "id", "id_right") == [(1, 2), (4, 4)]
    groups = arraylane.duplicate_groups(df, v, distance=3)
    assert rows(groups, "group") == [(0,), (0,), (0,), (3,), (4,)]
    centres = arraylane.kmeans(df, v, 1)
    assert rows(centres, "centroid", "size") == [([6, 0], 5)]
    assigned = arraylane.assign_clusters(df.where("id > 2"), v, centres)
    assert rows(assigned, "id", "cluster", "distance") == [(3, 0, 3), (4, 0, 10)]
    try:
        arraylane.deduplicate(df, "w", **rule)
    except ValueError as error:
        assert "no column w" in str(error)
        print("every call works")


check(SparkSession.active())
