-- ListFunctionsTest compares these functions' values with DuckDB's. Here are their types and errors.
CREATE TEMP VIEW lists AS SELECT * FROM VALUES
  (1, array(5F, 7F, 6F, 8F), array(1, NULL), 0), (2, array(4F, 3F, 2F, 1F), array(4, 1), -1) t(id, l, picks, step);
CREATE TEMP VIEW t AS SELECT *, l::FLOAT[4] AS v FROM lists;

SELECT typeof(list_slice(v, 1, 1 + 1)), typeof(list_slice(v, -1, -9, -3)), typeof(list_slice(v, 3, 2)), typeof(list_slice(v, 1, id)), typeof(list_slice(l, 1, 2)) FROM t LIMIT 1;
--> float[2] | float[2] | array<float> | array<float> | array<float>
SELECT typeof(list_select(l, array_value(1, 9))), typeof(list_select(v, picks)), typeof(list_grade_up(v)), typeof(list_grade_up(l)), typeof(list_min(v)), typeof(list_value(1, 2L)) FROM t LIMIT 1;
--> float[2] | array<float> | bigint[4] | array<bigint> | float | array<bigint>
SELECT typeof(list_slice(array_value(v, v), 2, 2)), typeof(list_select(array(v), picks)), typeof(list_max(array(v))), typeof(list_value(v, v)), typeof(list_value(v, l)) FROM t LIMIT 1;
--> float[4][1] | array<float[4]> | float[4] | array<float[4]> | array<array<float>>
WITH top AS (SELECT id, list_select(v, list_slice(list_grade_up(v, 'DESC'), 1, 2)) AS best FROM t)
SELECT best, typeof(best), array_inner_product(best, array(1, 1)) FROM top ORDER BY id;
--> [8.0, 7.0] | float[2] | 15.0
--> [4.0, 3.0] | float[2] | 7.0
SELECT array_maxsim(array(v), list_select(array(v, -v), array(2, 2))), list_transform(array(v), x -> list_max(list_slice(x, 2, 3))) FROM t ORDER BY id;
--> -174.0 | [7.0]
--> -30.0 | [3.0]

SELECT list_value(), list_min(NULL), list_slice(NULL, 1, 2), list_slice(v, NULL, 2), list_select(v, NULL), list_select(v, array()), list_grade_up(array(NULL, NULL)) FROM t LIMIT 1;
--> [] | NULL | NULL | NULL | NULL | [] | [1, 2]
SELECT list_slice(array(0.1, 0.2), 2, 2), list_select(array(struct(1), struct(2)), array(2, 3)), list_max(array(X'01', X'02')), list_grade_up(array('a' COLLATE UTF8_LCASE, 'B' COLLATE UTF8_LCASE));
--> [0.2] | [{2}, NULL] | 0x02 | [1, 2]

SELECT list_select(v, picks) FROM t;
--! list_select: an index is NULL
SELECT list_slice(v, 1, 4, step) FROM t;
--! list_slice: the step cannot be 0
SELECT list_slice(array('a'), 1, 1, step) FROM t;
--! list_slice: the step cannot be 0
SELECT if(id = 2, list_sum(list_select(v, picks)) + list_min(list_slice(v, 4, 1, step)), 0) FROM t ORDER BY id;
--> 0.0
--> 6.0
SELECT if(id = 9, list_slice(v, 1, 1 div 0), NULL) FROM t LIMIT 1;
--> NULL
SELECT list_select(v, array(1.5)) FROM t;
--! argument 2 must be a list of integers
SELECT list_slice('text', 1, 2);
--! argument 1 must be a list or an array
SELECT list_grade_up(v, 'down') FROM t;
--! argument 2 must be the constant 'ASC' or 'DESC', but is 'down'
SELECT list_min(array(map(1, 2)));
--! must be a list of values that can be sorted

-- What Spark spells otherwise.
SELECT id FROM t WHERE EXISTS (SELECT 1 FROM lists WHERE list_contains(picks, 1));
--! [UNRESOLVED_ROUTINE]
--! For DuckDB's list_contains(a, e), write array_contains(a, e).
SELECT [1, 2]::FLOAT[2];
--! [PARSE_SYNTAX_ERROR]
--! write array(1, 2)
SELECT id FROM t ORDER BY array_distance(v::FLOAT[4], [1.5, 2, 3, 4]);
--! write array(1, 2)
SELECT ARRAY[-1, 2];
--! write array(1, 2)
SELECT v[1:2] FROM t;
--! [PARSE_SYNTAX_ERROR]
--! write list_slice(v, 1, 2)
SELECT array_norm(v[:size(v) - 1:2]) FROM t;
--! write list_slice(v, 1, 2)
SELECT v[2:] FROM t;
--! write list_slice(v, 1, 2)
SELECT id FROM t ORDER BY v <-> '[1, 2, 3, 4]' LIMIT 1;
--! [PARSE_SYNTAX_ERROR]
--! For a <-> b, write array_distance(a, b)
SELECT (v<#>v) * -1 FROM t;
--! write array_negative_inner_product(a, b)
SELECT list_transform(v, lambda x: x + 1) FROM t;
--! [PARSE_SYNTAX_ERROR]
--! write x -> x + 1
SELECT list_reduce(v, lambda total, x, i: total + x) FROM t;
--! write x -> x + 1

-- A user's own function wins, over a hint and over a function of ours.
CREATE TEMPORARY FUNCTION list_sort(x INT) RETURN x + 1;
CREATE FUNCTION list_concat(x INT) RETURN x + 2;
CREATE FUNCTION list_min(x INT) RETURN x + 3;
SELECT list_sort(0), list_concat(0), list_min(0), lambda, array[0] FROM VALUES (4, array(5)) t(lambda, array);
--> 1 | 2 | 3 | 4 | 5
DROP FUNCTION list_concat;
DROP FUNCTION list_min;
