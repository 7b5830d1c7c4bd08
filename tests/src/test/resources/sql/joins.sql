CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 'a', array(0F, 0F)), (2, 'a', array(10F, 0F)), (3, 'b', NULL), (4, 'c', array(0F, 5F)) t(id, g, v);
CREATE TEMP VIEW r AS SELECT * FROM VALUES (10, array(1F, 0F)), (20, array(8F, 0F)), (30, array(0F, 3F)), (40, NULL), (50, array(0F, NULL)) t(id, v);
SELECT l.id, r.id, array_distance(l.v, r.v) FROM l JOIN r ON nearest_by(array_distance(l.v, r.v), 1) ORDER BY 1;
--> 1 | 10 | 1.0
--> 2 | 20 | 2.0
--> 4 | 30 | 2.0
SELECT l.id, r.id FROM l LEFT JOIN r ON nearest_by(array_cosine_similarity(r.v, l.v), 1) AND r.id <> 10 WHERE l.id > 0 ORDER BY 1;
--> 1 | NULL
--> 2 | 20
--> 3 | NULL
--> 4 | 30
SELECT r.id, array_distance(l.v, coalesce(r.v, array(3F, 4F))) FROM l LEFT JOIN r ON nearest_by(array_distance(l.v, coalesce(r.v, array(3F, 4F))), 1) AND r.id > 99 WHERE l.id = 1;
--> NULL | 5.0
SELECT count(*) FROM l JOIN r ON nearest_by(array_inner_product(list_transform(l.v, x -> -x), r.v::DOUBLE[2]), 100000);
--> 9
SELECT id FROM l WHERE id IN (SELECT l.id FROM l JOIN r ON nearest_by(array_distance(l.v, r.v), 1) WHERE r.id = 20);
--> 2
-- The window decides: left keys repeat, and NULL sorts where it is told to.
SELECT g, id FROM (SELECT g, r.id, row_number() OVER (PARTITION BY g ORDER BY array_distance(l.v, r.v) NULLS LAST, r.id) AS n FROM l, r) WHERE n <= 2 ORDER BY g, n;
--> a | 10
--> a | 20
--> b | 10
--> b | 20
--> c | 30
--> c | 10
SELECT id FROM (SELECT r.id, rank() OVER (PARTITION BY l.id ORDER BY array_distance(l.v, r.v) NULLS FIRST) AS n FROM r CROSS JOIN l WHERE l.id = 1) WHERE n = 1 ORDER BY 1;
--> 40
--> 50
SELECT a.id, b.id FROM r a JOIN r b ON array_cosine_similarity(a.v, b.v) >= 0.95 AND a.id < b.id;
--> 10 | 20
SELECT l.id, r.id FROM l, r WHERE 2.5 > array_distance(l.v, r.v) AND array_distance(l.v, r.v) > 1 ORDER BY 1;
--> 2 | 20
--> 4 | 30
--@ since 4.2
SELECT l.id, r.id FROM l LEFT JOIN r EXACT NEAREST 1 BY DISTANCE array_distance(l.v, r.v) ORDER BY 1;
--> 1 | 10
--> 2 | 20
--> 3 | NULL
--> 4 | 30
--@ since 4.2
SELECT l.id, r.id, vector_inner_product(l.v, r.v) FROM l JOIN r APPROX NEAREST 1 BY SIMILARITY vector_inner_product(l.v, r.v) WHERE l.id > 1 ORDER BY 1;
--> 2 | 20 | 80.0
--> 4 | 30 | 15.0
SELECT * FROM l JOIN (SELECT slice(v, 1, 1) AS w FROM r) ON nearest_by(array_distance(w, v), 1);
--! array_distance: sizes differ (left is 1, right is 2)
SELECT * FROM l JOIN r ON nearest_by(array_distance(l.v, r.v), 0);
--! k must be a constant integer from 1 to 100000
SELECT * FROM l JOIN r ON nearest_by(l.id - r.id, 1);
--! the score must call a distance or similarity function
SELECT * FROM l JOIN r ON nearest_by(array_distance(l.v, l.v), 1);
--! take one vector from each side
SELECT * FROM l FULL JOIN r ON nearest_by(array_distance(l.v, r.v), 1);
--! inner or left outer
SELECT nearest_by(array_distance(v, v), 1) FROM l;
--! must be the condition of a join

-- A vector with no score is near nothing.
CREATE TEMP VIEW dirty AS SELECT * FROM VALUES (0, array(float('NaN'), 1F)), (1, array(1F, 0F)), (2, array(0F, 1F)), (3, array(float('inf'), 1F)), (4, array(2F, 0.01F)) t(id, v);
SELECT a.id, b.id FROM dirty a JOIN dirty b ON array_cosine_similarity(a.v, b.v) >= 0.85 AND a.id < b.id;
--> 1 | 4
SELECT a.id, b.id FROM dirty a LEFT JOIN dirty b ON nearest_by(array_inner_product(a.v, b.v), 1) ORDER BY 1;
--> 0 | NULL
--> 1 | 4
--> 2 | 2
--> 3 | NULL
--> 4 | 4
--@ since 4.2
SELECT a.id, b.id FROM dirty a JOIN dirty b ON nearest_by(vector_cosine_similarity(a.v, b.v), 1) ORDER BY 1;
--> 1 | 1
--> 2 | 2
--> 4 | 4
SELECT id, array_norm(v) FROM dirty WHERE array_distance(v, array(0, 0)) IS NULL ORDER BY 1;
--> 0 | NaN
--> 3 | Infinity
