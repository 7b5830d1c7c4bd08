CREATE TEMP VIEW t AS SELECT * FROM VALUES (100, 'ab', array(10, 20)), (200, 'c', array()), (300, NULL, array(30, NULL, 50)), (0, '', NULL) t(c, s, v);
SELECT list_transform(v, (x, i) -> x + c + i), list_transform(v, x -> length(s)), array_max(list_transform(v, x -> x * 2F)), transform(v, x -> x % 20 = 0) FROM t;
--> [110, 121] | [2, 2] | 40.0 | [false, true]
--> [] | [] | NULL | []
--> [330, NULL, 352] | [NULL, NULL, NULL] | 100.0 | [false, NULL, false]
--> NULL | NULL | NULL | NULL
SELECT list_transform(v, x -> list_transform(v, y -> x - y + c)), zip_with(v, array(1, 2), (x, y) -> coalesce(x, 0) + y) FROM t WHERE c IN (100, 300);
--> [[100, 90], [110, 100]] | [11, 22]
--> [[300, NULL, 280], [NULL, NULL, NULL], [320, NULL, 300]] | [31, 2, NULL]
-- Bodies that Spark evaluates.
SELECT list_transform(v, x -> concat(s, x)), list_transform(v, x -> x * 1.5), list_transform(slice(list_transform(v, x -> -x), 1, 1), x -> x + 1) FROM t WHERE c = 100;
--> [ab10, ab20] | [15.0, 30.0] | [-9]
SELECT filter(array(v, array(c)), a -> array_max(list_transform(a, x -> x + size(a))) > 101), list_transform(v, x -> x IS NULL OR s LIKE 'a%') FROM t WHERE c = 300;
--> [[300]] | [NULL, true, NULL]
-- Errors are Spark's, and only for elements that are evaluated.
SELECT list_transform(v, x -> 600 DIV c), list_transform(v, x -> if(x = 10, 0, 100 DIV (x - 10))) FROM t;
--> [6, 6] | [0, 10]
--> [] | []
--> [2, 2, 2] | [5, NULL, 2]
--> NULL | NULL
SELECT list_transform(v, x -> 1 DIV (x - 50)) FROM t;
--! DIVIDE_BY_ZERO
SELECT list_transform(v, x -> x + cast(s AS INT)) FROM t;
--! CAST_INVALID_INPUT
SELECT list_transform(c, x -> x) FROM t;
--! UNEXPECTED_INPUT_TYPE
SELECT list_transform(v, (x, i, j) -> x) FROM t;
--! NUM_ARGS_MISMATCH
SELECT transform(NULL, x -> 1);
--! UNEXPECTED_INPUT_TYPE
SELECT list_transform(NULL, x -> 1);
--! UNEXPECTED_INPUT_TYPE
SELECT list_transform(NULL::ARRAY<INT>, x -> 1), list_transform(array(1, 2), 7);
--> NULL | [7, 7]
SELECT list_transform(v, x -> x + 1), count(*) FROM t WHERE c = 100 GROUP BY list_transform(v, y -> y + 1);
--> [11, 21] | 1
SELECT sum(e) FROM t, LATERAL explode(list_transform(v, x -> x + 1)) u(e);
--> 114
SELECT a.c, b.c FROM t a JOIN t b ON array_max(list_transform(a.v, x -> x * 10)) = b.c + 0 * size(list_transform(b.v, x -> x)) AND array_min(list_transform(a.v, x -> x + b.c)) > 0;
--> 100 | 200
-- Variables of different lambdas are never taken for one another.
SELECT list_transform(array(c), x -> list_transform(array(1), y -> list_transform(array(2), z -> x + z))), list_transform(array(c), x -> list_transform(array(1), y -> list_transform(array(2), z -> y + z))) FROM t WHERE c = 100;
--> [[[102]]] | [[[3]]]
-- Spark runs equal subqueries once, and each lambda still sees the value.
SELECT list_transform(v, x -> x + m), list_transform(v, x -> IF(x > 10, m, 0)) FROM (SELECT v, c, (SELECT max(c) FROM t WHERE c <= 200) AS m FROM t) WHERE c = 100 AND array_max(list_transform(v, x -> x * m)) > 0;
--> [210, 220] | [0, 200]
