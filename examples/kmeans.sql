-- k-means: give each point to its nearest centre, and move each centre to the mean of its points.
CREATE TEMP VIEW points AS
SELECT id, array_value(id % 3 * 10 + sin(id), id % 3 * -5 + cos(id))::FLOAT[2] AS v FROM range(3000);

CREATE TEMP VIEW centres0 AS SELECT id AS cluster, v AS centre FROM points WHERE id < 3;

-- One step. CACHE keeps a later step from computing this one again.
CACHE TABLE centres1 AS
SELECT cluster, avg(v) AS centre
FROM points JOIN centres0 ON nearest_by(array_distance(v, centre), 1)
GROUP BY cluster;

SELECT cluster, list_transform(avg(v), x -> round(x)) AS centre, count(*) AS points
FROM points JOIN centres1 ON nearest_by(array_distance(v, centre), 1)
GROUP BY cluster
ORDER BY cluster;
--> 0 | [0.0, 0.0] | 1000
--> 1 | [10.0, -5.0] | 1000
--> 2 | [20.0, -10.0] | 1000

UNCACHE TABLE centres1;
