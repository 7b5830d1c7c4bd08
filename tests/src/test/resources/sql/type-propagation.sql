CREATE TEMP VIEW raw AS SELECT * FROM VALUES (1, array(1, 2), array(1, 2, 3)), (2, array(3, 4), array(4, 5, 6)), (3, array(1, 2), NULL) t(id, a, b);
CREATE TEMP VIEW t AS SELECT id, a::INT[2] AS a, b::INT[3] AS b FROM raw;
SELECT typeof(a), typeof(coalesce(a, a)), typeof(if(id > 1, a, NULL)), typeof(CASE WHEN id > 1 THEN a ELSE b END), typeof(a || a), typeof(slice(array_value(a, a), 1, 1)), typeof(filter(a, x -> x > 1)), typeof(reverse(a)), typeof(list_transform(a, x -> x / 2)), length(a) FROM t LIMIT 1;
--> int[2] | int[2] | int[2] | array<int> | array<int> | array<int[2]> | array<int> | int[2] | double[2] | 2
SELECT DISTINCT typeof(v), typeof(slice(v, 1, 1)), typeof(array_normalize(v)), length(v) FROM (SELECT a AS v FROM t UNION ALL SELECT NULL UNION SELECT a FROM t) ORDER BY 4 DESC;
--> int[2] | array<int> | double[2] | 2
--> int[2] | array<int> | double[2] | NULL
SELECT DISTINCT typeof(v) FROM (SELECT a AS v FROM t UNION ALL SELECT b FROM t);
--> array<int>
WITH u AS (SELECT a AS v FROM t UNION ALL SELECT a FROM t), c AS (SELECT v, v || v AS w FROM u) SELECT DISTINCT typeof(v), typeof(w) FROM c;
--> int[2] | array<int>
SELECT typeof(v), v FROM VALUES (array_value(1) || array_value(2)), (array_append(array_value(1), 3)) t(v);
--> array<int> | [1, 2]
--> array<int> | [1, 3]
SELECT typeof(v) FROM VALUES (array_value(1)), (array_value(1, 2)) t(v) LIMIT 1;
--> array<int>
SELECT name, typeof(v), list_transform(v, x -> -x) FROM (SELECT a, b FROM t WHERE id = 1) UNPIVOT (v FOR name IN (a, b));
--> a | array<int> | [-1, -2]
--> b | array<int> | [-1, -2, -3]
SELECT aggregate(b, a, (s, x) -> s || array(x)), typeof(aggregate(b, a, (s, x) -> s || array(x))) FROM t WHERE id = 1;
--> [1, 2, 1, 2, 3] | array<int>
SELECT typeof(lag(a) OVER (ORDER BY id)), typeof(lag(a, 1, b) OVER (ORDER BY id)), lag(a, 1, array(9)) OVER (ORDER BY id) FROM t LIMIT 1;
--> int[2] | array<int> | [9]
-- The optimizer drops the IF, and with it the reason why the slice had no size.
SELECT list_transform(slice(if(true, a, b), 1, 1), x -> x + 1) FROM t WHERE id = 1;
--> [2]
SELECT 'x' || id, count(*) FROM t GROUP BY 'x' || id HAVING 'x' || id > 'x2' ORDER BY 'x' || id;
--> x3 | 1
SELECT a || a FROM t GROUP BY a || a ORDER BY a || a DESC;
--> [3, 4, 3, 4]
--> [1, 2, 1, 2]
SELECT length(a) FROM raw;
--! DATATYPE_MISMATCH
--@ since 4.1
WITH RECURSIVE r(v) AS (SELECT array_value(1) UNION ALL SELECT v || array(2) FROM r WHERE size(list_transform(v, x -> x)) < 2) SELECT typeof(v), v FROM r;
--> array<int> | [1]
--> array<int> | [1, 2]
-- Equality, order, groups, joins, windows and set operations.
SELECT a = array(1, 2), a < b, a <=> NULL, a IN (array_value(3, 4), array(0)) FROM t;
--> true | true | false | false
--> false | true | false | true
--> true | NULL | false | false
SELECT a, typeof(a), count(*), typeof(min(b)), max(b), typeof(collect_list(b)) FROM t GROUP BY a ORDER BY a DESC;
--> [3, 4] | int[2] | 1 | int[3] | [4, 5, 6] | array<int[3]>
--> [1, 2] | int[2] | 2 | int[3] | [1, 2, 3] | array<int[3]>
SELECT /*+ BROADCAST(y) */ count(*) FROM t x JOIN raw y USING (a);
--> 5
SELECT /*+ MERGE(y) */ count(*), max(typeof(a)) FROM t x FULL JOIN t y USING (a);
--> 5 | int[2]
SELECT /*+ SHUFFLE_HASH(y) */ count(*) FROM t x JOIN t y ON x.a::FLOAT[2] = y.a;
--> 5
SELECT /*+ SHUFFLE_REPLICATE_NL(y) */ count(*) FROM t x JOIN t y ON x.a <= y.a;
--> 7
SELECT id, count(*) OVER (PARTITION BY a), rank() OVER (ORDER BY a), first(b) OVER (PARTITION BY a ORDER BY id) FROM t ORDER BY id;
--> 1 | 2 | 1 | [1, 2, 3]
--> 2 | 1 | 3 | [4, 5, 6]
--> 3 | 2 | 1 | [1, 2, 3]
SELECT a, typeof(a) FROM (SELECT a FROM t EXCEPT SELECT array(1, 2) INTERSECT SELECT a FROM t);
--> [3, 4] | int[2]
SELECT id FROM t x WHERE a IN (SELECT a FROM raw WHERE id > 2) AND EXISTS (SELECT 1 FROM t y WHERE y.a = x.a AND y.id <> x.id) ORDER BY id;
--> 1
--> 3
SELECT a, grouping(a), count(*) FROM t GROUP BY ROLLUP (a) ORDER BY 1;
--> NULL | 1 | 3
--> [1, 2] | 0 | 2
--> [3, 4] | 0 | 1
CACHE TABLE cached AS SELECT * FROM t;
SELECT typeof(a), array_inner_product(a, a) FROM cached WHERE id = 2;
--> int[2] | 25.0
UNCACHE TABLE cached;
