CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, array(10, 20, 30), array(1F, 2F)), (2, array(4, NULL, 0), array(0.5F)), (3, array(), array()), (4, NULL, NULL) t(id, n, v);

SELECT list_filter(n, x -> x > 10), list_filter(n, (x, i) -> i <> 1), list_filter(n, x -> x) FROM t ORDER BY id;
--> [20, 30] | [10, 30] | [10, 20, 30]
--> [] | [4, 0] | [4]
--> [] | [] | []
--> NULL | NULL | NULL
SELECT typeof(list_filter(array_value(array_value(1, 2)), x -> true)), list_filter(array('a', 'bb'), s -> length(s) > 1);
--> array<int[2]> | [bb]

SELECT list_reduce(n, (a, x) -> a + x), list_reduce(n, (a, x, i) -> a * 1000 + i), list_reduce(n, (a, x) -> coalesce(x, a)) FROM t WHERE id <> 3 ORDER BY id;
--> 60 | 10001002 | 30
--> NULL | 4001002 | 0
--> NULL | NULL | NULL
SELECT list_reduce(n, (a, x, i) -> a * 10 + i, 7), list_reduce(v, (a, x) -> a + x * x, 0), list_reduce(n, (a, x) -> coalesce(a, x), NULL) FROM t ORDER BY id;
--> 7012 | 5.0 | 10
--> 7012 | 0.25 | 4
--> 7 | 0.0 | NULL
--> NULL | NULL | NULL
-- The running value widens to hold what the lambda gives.
SELECT list_reduce(n, (a, x) -> a / x * 3), list_reduce(n, (a, x) -> a + x, 0.5), list_reduce(n, (a, x) -> a || x, 'n'), abs(list_reduce(n, (a, x) -> a + 1L + x / 4, 0)) FROM t WHERE id = 1;
--> 0.15000000000000002 | 60.5 | n102030 | 18.0
SELECT list_reduce(array(v, v, v), (a, x) -> a + x), typeof(list_reduce(array(array_value(1)), (a, x) -> a || x)) FROM t WHERE id = 1;
--> [3.0, 6.0] | array<int>
SELECT list_reduce(n, (a, x) -> a + x) FROM t;
--! list_reduce: the list is empty
SELECT list_reduce(n, (a, x) -> array(a)) FROM t;
--! the lambda gives array<int>, but the running value is int
