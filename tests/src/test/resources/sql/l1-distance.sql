CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(0F, 0F)), (2, array(3F, -3F)), (3, array(5F, 0F)), (4, NULL), (5, array(1F, NULL)), (6, array(float('nan'), 0F)), (7, array(float('inf'), 0F)) t(id, v);
SELECT id, array_l1_distance(v, array(0, 0.5)) FROM t ORDER BY id;
--> 1 | 0.5
--> 2 | 6.5
--> 3 | 5.5
--> 4 | NULL
--> 5 | NULL
--> 6 | NULL
--> 7 | NULL
SELECT typeof(array_l1_distance(v, array(0, 0.5))), typeof(array_l1_distance(v, v::DOUBLE[2])) FROM t WHERE id = 1;
--> float | double
SELECT array_l1_distance(array(-128Y, 127Y), array(127Y, -128Y)), array_l1_distance(array(), array());
--> 510.0 | 0.0
-- By Euclidean distance, row 2 is nearer to the origin than row 3 is.
SELECT id FROM t ORDER BY array_l1_distance(v, array(0, 0)) NULLS LAST LIMIT 2;
--> 1
--> 3
SELECT a.id, b.id FROM t a JOIN t b ON nearest_by(array_l1_distance(a.v, b.v), 1) AND a.id <> b.id WHERE a.id <> 3 ORDER BY 1;
--> 1 | 3
--> 2 | 3
SELECT a.id, b.id FROM t a JOIN t b ON array_l1_distance(a.v, b.v) <= 5 AND a.id < b.id ORDER BY 1;
--> 1 | 3
--> 2 | 3
SELECT array_l1_distance(v, array(1, 2, 3)) FROM t;
--! array_l1_distance: sizes differ (left is 2, right is 3)
SELECT array_l1_distance(v, 'near') FROM t;
--! argument 2 must be an array of numbers, but is string
