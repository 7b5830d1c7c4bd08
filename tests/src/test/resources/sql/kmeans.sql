CREATE TEMP VIEW t AS SELECT id, array(1e9 + id % 4 * 10, 1e9 + id % 5) AS far, array(float(id % 2 * id), float((id + 1) % 2 * id)) AS ray FROM range(0, 400, 1, 3);
SELECT transform(centroid, x -> round(x - 1e9, 3)) AS c, size FROM kmeans(TABLE(t), 'FAR', 4) ORDER BY c;
--> [0.0, 2.0] | 100
--> [10.0, 2.0] | 100
--> [20.0, 2.0] | 100
--> [30.0, 2.0] | 100
-- The zero vector has no direction.
SELECT centroid, size, typeof(centroid) FROM kmeans(TABLE(t), 'ray', 2, metric => 'cosine', seed => 7) ORDER BY centroid;
--> [0.0, 1.0] | 199 | array<float>
--> [1.0, 0.0] | 200 | array<float>
-- The rare vectors are too few to be sampled.
SELECT count(*), min(size), sum(size) FROM kmeans(TABLE(SELECT array_repeat(if(id < 3, id + 1, 0), 600) AS v FROM range(9000)), 'v', 4);
--> 4 | 1 | 9000
SELECT centroid, size FROM kmeans(TABLE(SELECT * FROM VALUES (array(1F)), (NULL), (array(float('NaN'))), (array(float(NULL))), (array(3F)) AS r(v)), 'v', 1);
--> [2.0] | 2
WITH c AS (SELECT * FROM kmeans(TABLE(t), 'far', 4)) SELECT count(*) FROM c a JOIN c b ON a.cluster = b.cluster AND a.centroid = b.centroid;
--> 4
SELECT * FROM kmeans(TABLE(t), 'far', 21);
--! kmeans: only 20 vectors are distinct, which is too few for 21 clusters
SELECT * FROM kmeans(TABLE(SELECT * FROM t WHERE id < 0), 'far', 1);
--! kmeans: 0 rows have a usable vector
SELECT * FROM kmeans(TABLE(SELECT array_repeat(id, if(id = 5, 3, 2)) AS v FROM range(9)), 'v', 2);
--! kmeans: sizes differ (most vectors have 2 elements, but one has 3)
SELECT * FROM kmeans(TABLE(t), 'id', 2);
--! id must be an array of numbers, but is bigint
SELECT * FROM kmeans(TABLE(t), 'near', 2);
--! there is no column near among [id, far, ray]
SELECT * FROM kmeans(TABLE(t), 'far', 0);
--! k and iterations must be positive
SELECT * FROM kmeans(TABLE(t), 'far', 2, 'l1');
--! the metric must be 'l2' or 'cosine'
SELECT * FROM kmeans('t', 'far', 2);
--! the first argument must be TABLE(name)
-- Clusters that are close together, far from others.
SELECT centroid, size FROM kmeans(TABLE(SELECT array(float(id % 2 * 100000), float(id div 2 % 2 * 10)) AS v FROM range(400)), 'v', 4) ORDER BY centroid;
--> [0.0, 0.0] | 100
--> [0.0, 10.0] | 100
--> [100000.0, 0.0] | 100
--> [100000.0, 10.0] | 100
SELECT centroid, size FROM kmeans(TABLE(SELECT array(col) AS v FROM explode(array(0, 1e-200, 1e9, 1e9 + 1, 1e200))), 'v', 5) ORDER BY centroid;
--> [0.0] | 1
--> [1.0E-200] | 1
--> [1.0E9] | 1
--> [1.000000001E9] | 1
--> [1.0E200] | 1
SELECT * FROM kmeans(TABLE(SELECT array(id * 3, id * 7) AS v FROM range(1, 50)), 'v', 2, 'cosine');
--! kmeans: only 1 vectors are distinct
SELECT * FROM kmeans(TABLE(SELECT array(1e300) AS v), 'v', 1);
--! kmeans: a vector's length must be at most 1e280
SELECT * FROM kmeans(TABLE(SELECT array_repeat(1F, 0) AS v), 'v', 1);
--! kmeans: the vectors are empty
WITH c AS (SELECT * FROM kmeans(TABLE(t), 'far', 3))
SELECT count(*) FROM c a JOIN c b ON nearest_by(array_distance(a.centroid, b.centroid), 1) AND a.cluster <> b.cluster;
--> 3
SELECT * FROM kmeans(TABLE(t), 'far', 1000001);
--! k must be at most 1000000

-- assign_clusters takes the metric from saved centres, and keeps the rows that have no score.
CREATE TABLE by_angle USING parquet AS SELECT * FROM kmeans(TABLE(t), 'ray', 2, 'cosine');
CREATE TEMP VIEW fresh AS SELECT * FROM VALUES (1, array(3F, 4F)), (2, array(8F, 0F)), (3, array(0F, 0F)), (4, NULL), (5, array(float('NaN'), 1F)), (6, array(float('Inf'), 1F)), (7, array(NULL, 1F)) AS r(id, v);
SELECT id, centroid, round(distance, 3) FROM assign_clusters(TABLE(fresh), 'v', TABLE(by_angle)) LEFT JOIN by_angle USING (cluster) ORDER BY id;
--> 1 | [0.0, 1.0] | 0.2
--> 2 | [1.0, 0.0] | 0.0
--> 3 | NULL | NULL
--> 4 | NULL | NULL
--> 5 | NULL | NULL
--> 6 | NULL | NULL
--> 7 | NULL | NULL
SELECT id, round(distance, 3) FROM assign_clusters(TABLE(fresh), 'v', TABLE(by_angle), metric => 'L2') WHERE cluster IS NOT NULL ORDER BY id;
--> 1 | 4.243
--> 2 | 7.0
--> 3 | 1.0
-- Centres that do not say their metric.
SELECT * FROM assign_clusters(TABLE(SELECT * FROM fresh WHERE id < 3), 'v', TABLE(SELECT * FROM VALUES ('a', array(0, 0)), ('b', array(8, 1)) AS c(cluster, centroid))) ORDER BY id;
--> 1 | [3.0, 4.0] | a | 5.0
--> 2 | [8.0, 0.0] | b | 1.0
SELECT * FROM assign_clusters(TABLE(fresh), 'v', TABLE(SELECT cluster, reverse(centroid) AS centroid FROM by_angle));
--! the centres do not say how they were trained, and all have length 1; pass the metric
-- The centres are their own rows here.
SELECT max(distance), count(DISTINCT cluster) FROM assign_clusters(TABLE(SELECT centroid FROM by_angle), 'centroid', TABLE(by_angle));
--> 0.0 | 2
SELECT * FROM assign_clusters(TABLE(by_angle), 'centroid', TABLE(by_angle));
--! df already has a column cluster
SELECT * FROM assign_clusters(TABLE(fresh), 'v', TABLE(t));
--! centres must have the columns cluster and centroid
DROP TABLE by_angle;
