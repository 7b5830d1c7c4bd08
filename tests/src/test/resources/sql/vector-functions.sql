CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(3F, 4F)), (2, NULL), (3, array(0F, 0F)), (4, array(1F, NULL)), (5, array(float('NaN'), 1F)) t(id, v);
SELECT array_inner_product(v, array(1, 2)), array_dot_product(v, v), array_negative_inner_product(v, array(0.5, 0.25)), array_negative_dot_product(v, v), array_distance(v, array(0, 0)) FROM t;
--> 11.0 | 25.0 | -2.5 | -25.0 | 5.0
--> NULL | NULL | NULL | NULL | NULL
--> 0.0 | 0.0 | 0.0 | 0.0 | 0.0
--> NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL
SELECT array_cosine_similarity(v, array(1, 0)), array_cosine_distance(v, array(0, 1)), array_norm(v), array_normalize(v) FROM t;
--> 0.6 | 0.2 | 5.0 | [0.6, 0.8]
--> NULL | NULL | NULL | NULL
--> NULL | NULL | 0.0 | NULL
--> NULL | NULL | NULL | NULL
--> NULL | NULL | NaN | [NaN, NaN]
-- A constant never widens a FLOAT column.
SELECT typeof(array_distance(v, v)), typeof(array_distance(v, array(0.1, 0.2))), typeof(array_distance(v, array(1D, 2D))), typeof(array_distance(v, array(id, id))), typeof(array_distance(v, array(id * 1D, 1D))), typeof(array_norm(array(id))) FROM t LIMIT 1;
--> float | float | float | float | double | double
-- Rankings, with NULL rows and zero vectors in the table.
SELECT id FROM t WHERE id < 5 ORDER BY array_cosine_similarity(v, array(1, 0)) DESC NULLS LAST, id LIMIT 2;
--> 1
--> 2
SELECT id FROM t ORDER BY array_distance(v, array(3, 3)) NULLS LAST LIMIT 3;
--> 1
--> 3
--> 2
SELECT id FROM t ORDER BY array_distance(v, array(3, 3)), id DESC LIMIT 2 OFFSET 1;
--> 3
--> 5
SELECT id FROM t ORDER BY array_negative_inner_product(v, array(1, 1)) NULLS LAST, id;
--> 1
--> 3
--> 2
--> 4
--> 5
SELECT count(array_norm(v)), min(array_norm(v) + id), max_by(id, array_norm(v)), concat('n=', min(array_norm(v))) FROM t;
--> 3 | 3.0 | 5 | n=0.0
SELECT id, concat('d=', array_norm(v)), array_norm(v) > (SELECT min(id) FROM t) FROM t WHERE array_norm(v) BETWEEN 1 AND 9 AND id IN (1, 3);
--> 1 | d=5.0 | true
SELECT array_distance(v, (SELECT max(v) FROM t WHERE id = 3)) FROM t WHERE cast(id AS STRING) LIKE '1%';
--> 5.0
-- Range.
CREATE TEMP VIEW extremes AS SELECT * FROM VALUES (array(2e25F, 0F), array(5e170D, 0D)), (array(1e-25F, 0F), array(0D, 3e-200D)) t(f, d);
SELECT array_distance(f, array(0F, 0F)), array_norm(d), array_cosine_similarity(f, f), array_cosine_similarity(d, d), array_cosine_similarity(f, array(1e300D, 0D)) FROM extremes;
--> 2.0E25 | 5.0E170 | 1.0 | 1.0 | 1.0
--> 1.0E-25 | 3.0E-200 | 1.0 | 1.0 | 1.0
-- Sizes. A row that WHERE, CASE or LIMIT hides raises nothing.
CREATE TEMP VIEW ragged AS SELECT * FROM VALUES (1, 'a', array(1F, 0F, 0F)), (2, 'b', array(1F, 2F)), (3, 'c', array()) t(id, name, v);
SELECT array_distance(v, array(1, 2, 3)) FROM ragged;
--! array_distance: sizes differ (left is 2, right is 3)
SELECT count(*) FROM ragged WHERE array_distance(v, array(1, 2, 3)) > 0;
--! array_distance: sizes differ (left is 2, right is 3)
SELECT id FROM ragged ORDER BY array_distance(v, array(1, 0, 0)) LIMIT 1;
--! array_distance: sizes differ (left is 2, right is 3)
SELECT array_cross_product(v, v) FROM ragged;
--! array_cross_product: expected size 3, but found size 2
SELECT array_cross_product(v, array(0, 1, 0)) FROM ragged WHERE size(v) = 3;
--> [0.0, 0.0, 1.0]
SELECT id FROM ragged WHERE size(v) = 2 AND array_distance(v, array(1, 2)) = 0;
--> 2
SELECT CASE WHEN name = 'b' THEN array_distance(v, array(1, 2)) END, if(id = 2, concat('', array_distance(v, array(1, 2))), name) FROM ragged;
--> NULL | a
--> 0.0 | 0.0
--> NULL | c
SELECT array_cosine_similarity(v, v), array_norm(v), array_inner_product(v, v) FROM ragged WHERE id = 3;
--> NULL | 0.0 | 0.0
SELECT sum(array_distance(v, array(1, 2))) FILTER (WHERE id = 2) FROM ragged;
--> 0.0
SELECT array_distance(array_value(1, 2), array_value(1, 2, 3));
--! array_distance
--! sizes differ (left is 2, right is 3)
SELECT array_norm(array('a'));
--! DATATYPE_MISMATCH
--! argument 1 must be an array of numbers, but is array<string>
SELECT array_distance(v, NULL), array_norm(array(NULL)), array_norm(array(id * 1.0)) FROM ragged WHERE id = 1;
--> NULL | NULL | 1.0
SELECT array_norm(x => v) FROM ragged;
--! NAMED_PARAMETERS_NOT_SUPPORTED
