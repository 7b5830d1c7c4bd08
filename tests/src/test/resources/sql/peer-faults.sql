-- Each kind of fault here was once reported against another engine.
SELECT flatten(array(array(9,8)::INT[2], array(7,6)::INT[2])), typeof(flatten(array(array(9,8)::INT[2], array(7,6)::INT[2])));
--> [9, 8, 7, 6] | array<int>
SELECT posexplode(array(0.5, 4)::DOUBLE[2]);
--> 0 | 0.5
--> 1 | 4.0
SELECT percentile(id, array_value(0D, 1D)) FROM range(5);
--> [0.0, 4.0]
CREATE TEMP VIEW texts AS SELECT * FROM VALUES (array('n/a','11','12')), (array('n/a','21','22')) t(v);
SELECT try_cast(slice(v,2,2) AS INT[2]) FROM texts;
--> [11, 12]
--> [21, 22]
CREATE TEMP VIEW mixed AS SELECT * FROM VALUES (array(1)), (array(2,3)), (array(4,5,6)), (array(7,8)) t(v);
SELECT try_cast(v AS INT[2]) FROM mixed;
--> NULL
--> [2, 3]
--> NULL
--> [7, 8]
CREATE TEMP VIEW holes AS SELECT v::INT[2] AS v FROM VALUES (array(0,0)), (NULL), (array(2,2)) t(v);
SELECT v, array_length(v), typeof(v) FROM holes;
--> [0, 0] | 2 | int[2]
--> NULL | NULL | int[2]
--> [2, 2] | 2 | int[2]
CREATE TEMP VIEW vectors AS SELECT * FROM VALUES (1, array(0F, 0F)), (2, array(2F, 1F)), (3, CAST(array() AS ARRAY<FLOAT>)), (4, array_repeat(0F, 33)), (5, array(2e25F, 0F)) t(id, v);
SELECT array_cosine_similarity(v, v) FROM vectors WHERE id = 3;
--> NULL
SELECT v FROM vectors WHERE id < 3 ORDER BY array_cosine_similarity(v, array(1, 0)) DESC LIMIT 1;
--> [2.0, 1.0]
SELECT array_cosine_similarity(v, array_repeat(2F, 33)) FROM vectors WHERE id = 4;
--> NULL
SELECT array_distance(v::FLOAT[2], array_value(0F, 0F)) FROM vectors WHERE id = 5;
--> 2.0E25
--@ since 4.3
SELECT vector_norm(array(5F, float('NaN'), 2F)::FLOAT[3], float('inf'));
--> NaN
SELECT list_transform(array_value(id, 5L), x -> x IN (SELECT 5L)) FROM range(1);
--! HIGHER_ORDER_FUNCTION
SELECT count(*) FROM explode(list_transform(array_value(rand(), rand()), x -> x + 1));
--> 2
SELECT list_transform(array_value(named_struct('w',3), named_struct('w',4)), p -> p.w * 2);
--> [6, 8]
CREATE TEMP VIEW hidden AS SELECT * FROM VALUES (true, array(3,4), array(7S,NULL,5S)), (false, array(0,0), NULL) t(ok, v, narrow);
SELECT list_transform(if(ok, v, NULL)::INT[2], x -> 12 DIV x), zip_with(v::INT[2], NULL::INT[2], (x,y) -> x + y), aggregate(narrow::SMALLINT[3], 0, (s,x) -> s + coalesce(x,0)) FROM hidden;
--> [4, 3] | NULL | 12
--> NULL | NULL | NULL
SET spark.arraylane.simd.enabled = false;
SELECT array_cosine_similarity(v, array_repeat(2F, 33)) FROM vectors WHERE id = 4;
--> NULL
