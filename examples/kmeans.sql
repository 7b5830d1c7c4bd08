-- k-means: find the centres, and then give each point to its nearest.
CREATE TEMP VIEW points AS
SELECT id, array_value(id % 3 * 10 + sin(id), id % 3 * -5 + cos(id))::FLOAT[2] AS v FROM range(3000);

-- CACHE keeps each later query from clustering again.
CACHE TABLE centres AS SELECT * FROM kmeans(TABLE(points), 'v', 3);

SELECT list_transform(centroid, x -> round(x)) AS centre, size FROM centres ORDER BY centre;
--> [0.0, 0.0] | 1000
--> [10.0, -5.0] | 1000
--> [20.0, -10.0] | 1000

SELECT min(id) AS first_point, count(*) AS points
FROM assign_clusters(TABLE(points), 'v', TABLE(centres))
GROUP BY cluster
ORDER BY first_point;
--> 0 | 1000
--> 1 | 1000
--> 2 | 1000

UNCACHE TABLE centres;
