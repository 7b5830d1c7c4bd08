CREATE TEMP VIEW raw AS SELECT * FROM VALUES (1, 1, array(1F, 2F)), (2, 1, array(3F, 6F)), (3, 1, NULL), (4, 1, array(5F, NULL)), (5, 2, NULL), (6, 3, array(3e38F, 1F)), (7, 3, array(3e38F, 1F)) t(id, g, v);
CREATE TEMP VIEW t AS SELECT id, g, v::FLOAT[2] AS v FROM raw;
SELECT g, sum(v), avg(v), typeof(avg(v)), count(DISTINCT id) FROM t GROUP BY g ORDER BY g;
--> 1 | [4.0, 8.0] | [2.0, 4.0] | float[2] | 4
--> 2 | NULL | NULL | float[2] | 1
--> 3 | [Infinity, 2.0] | [3.0E38, 1.0] | float[2] | 2
SELECT sum(array_value(id, 1)), mean(array_value(id * 0.5)), sum(DISTINCT array_value(g)), avg(v) FILTER (WHERE id = 2), avg(list_transform(v, x -> x * 0F + 1F)) FROM t;
--> [28.0, 7.0] | [2.0] | [6.0] | [3.0, 6.0] | [1.0, 1.0]
SELECT sum(v) OVER (ORDER BY id), avg(v) OVER (ORDER BY id ROWS 1 PRECEDING), avg(v) OVER () FROM t WHERE id < 4;
--> [1.0, 2.0] | [1.0, 2.0] | [2.0, 4.0]
--> [4.0, 8.0] | [2.0, 4.0] | [2.0, 4.0]
--> [4.0, 8.0] | [3.0, 6.0] | [2.0, 4.0]
SELECT g FROM t GROUP BY g HAVING array_norm(avg(v)) < 10;
--> 1
SELECT g FROM t GROUP BY g ORDER BY sum(v) DESC LIMIT 1;
--> 3
SELECT avg(v) FROM t WHERE id > 9;
--> NULL
SELECT avg(v) FROM (SELECT v FROM t WHERE id = 1 UNION ALL SELECT v FROM t WHERE id = 2);
--> [2.0, 4.0]
SELECT avg(v), typeof(sum(v)), sum(slice(v, 1, 0)) FROM raw WHERE g = 1;
--> [2.0, 4.0] | array<float> | []
SELECT sum(slice(v, 1, id)) FROM raw WHERE g = 1;
--! sum: a group has lists of sizes 1 and 2
SELECT sum(array_value('a'));
--! DATATYPE_MISMATCH
