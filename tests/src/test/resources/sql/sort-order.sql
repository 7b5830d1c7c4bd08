-- Nearest first means NULLs last, however the key is written.
CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, array(3F, 4F)), (2, NULL), (3, array(1F, 0F)), (4, array(0F, 2F)) t(id, v);
CREATE TEMP VIEW scored AS SELECT id, array_distance(v, array(0, 0)) AS d, array_inner_product(v, array(1, 1)) AS s FROM t;

SELECT id FROM t ORDER BY array_distance(v, array(0, 0));
--> 3
--> 4
--> 1
--> 2
SELECT id FROM t ORDER BY array_cosine_distance(v, array(1, 0)) ASC LIMIT 1;
--> 3
SELECT id FROM t ORDER BY array_negative_inner_product(v, array(1, 1)) LIMIT 1;
--> 1
SELECT id, array_distance(v, array(0, 0)) AS first FROM t ORDER BY first LIMIT 1;
--> 3 | 1.0
SELECT id, d FROM scored ORDER BY 2 LIMIT 1;
--> 3 | 1.0
SELECT d, id FROM scored ORDER BY ALL LIMIT 1;
--> 1.0 | 3
SELECT d, id FROM scored ORDER BY 1, 2 NULLS FIRST LIMIT 1;
--> 1.0 | 3
SELECT id FROM scored ORDER BY d /* NULLS FIRST */ LIMIT 1;
--> 3
SELECT array_distance(v, array(0, 0)), count(*) FROM t GROUP BY 1 ORDER BY array_distance(v, array(0, 0)) LIMIT 1;
--> 1.0 | 1
SELECT DISTINCT d FROM scored ORDER BY d LIMIT 1;
--> 1.0
WITH c(n, e) AS (SELECT id, d FROM scored) SELECT b.n FROM c a JOIN c b USING (n) ORDER BY b.e LIMIT 1;
--> 3
WITH c AS (SELECT * FROM scored) SELECT (SELECT id FROM c ORDER BY d LIMIT 1), (SELECT id FROM c ORDER BY d NULLS FIRST LIMIT 1);
--> 3 | 2
SELECT 9 AS id, 9D AS d UNION ALL SELECT id, d FROM scored ORDER BY d LIMIT 1;
--> 3 | 1.0
SELECT id FROM t, LATERAL (SELECT array_distance(v, array(0, 0)) AS d) ORDER BY d LIMIT 1;
--> 3
SELECT id FROM (SELECT /*+ COALESCE(1) */ * FROM scored) SORT BY d LIMIT 1;
--> 3

-- Arithmetic that keeps the nearest first.
SELECT id FROM scored ORDER BY round(d, 1) LIMIT 1;
--> 3
SELECT id FROM scored ORDER BY 1 - s LIMIT 1;
--> 1
SELECT id FROM scored ORDER BY -s / 2 LIMIT 1;
--> 1
SELECT id FROM scored ORDER BY -0.5 * s + id LIMIT 1;
--> 1

-- Windows.
SELECT id FROM (SELECT id, row_number() OVER (ORDER BY array_distance(v, array(0, 0))) AS n FROM t) WHERE n = 1;
--> 3
SELECT a, b, c FROM (SELECT id, rank() OVER w AS a, rank() OVER x AS b, count(*) OVER (ORDER BY d RANGE 1 PRECEDING) AS c FROM scored WINDOW w AS (ORDER BY d), x AS (ORDER BY d NULLS FIRST)) WHERE id = 4;
--> 2 | 3 | 2
SELECT r FROM (SELECT l.id AS l, r.id AS r, row_number() OVER (PARTITION BY l.id ORDER BY array_distance(l.v, r.v)) AS n FROM t l, t r) WHERE n <= 2 AND l = 3 ORDER BY n DESC LIMIT 1;
--> 4

-- A stated order is honoured, also where Spark rebuilds the key or analyses the query again.
SELECT id FROM t ORDER BY array_distance(v, array(0, 0)) NULLS FIRST LIMIT 1;
--> 2
SELECT id FROM scored WHERE '😀😀' <> '' ORDER BY d asc nulls /* yes */ first, id LIMIT 1;
--> 2
SELECT id, d FROM scored ORDER BY 2 NULLS FIRST, 1 LIMIT 1;
--> 2 | NULL
SELECT d, id FROM scored ORDER BY ALL NULLS FIRST LIMIT 1;
--> NULL | 2
SELECT id FROM scored ORDER BY d DESC NULLS FIRST LIMIT 1;
--> 2
SELECT id FROM t ORDER BY array_distance(v::FLOAT[2], array(0, 0)) NULLS FIRST LIMIT 1;
--> 2
SET a_long_variable_name = 1;
SELECT id, ${a_long_variable_name} FROM scored ORDER BY d NULLS FIRST LIMIT 1;
--> 2 | 1
EXECUTE IMMEDIATE 'SELECT id, :a_long_name FROM scored ORDER BY d NULLS FIRST LIMIT 1' USING 1 AS a_long_name;
--> 2 | 1
EXECUTE IMMEDIATE 'SELECT id, ? FROM scored ORDER BY d, id NULLS FIRST LIMIT 1' USING 'sixteen letters';
--> 3 | sixteen letters
CREATE TEMP VIEW unscored AS SELECT d, count(*) AS n FROM scored GROUP BY d ORDER BY d NULLS FIRST LIMIT 1;
SELECT a.d, b.d FROM unscored a JOIN unscored b USING (n);
--> NULL | NULL
CREATE TABLE sorted_nulls USING parquet AS SELECT
  (SELECT id FROM scored ORDER BY d LIMIT 1) AS a, id AS b FROM scored ORDER BY d NULLS FIRST LIMIT 1;
SELECT * FROM sorted_nulls;
--> 3 | 2
DROP TABLE sorted_nulls;

-- Other keys keep Spark's order.
SELECT id FROM scored ORDER BY s LIMIT 1;
--> 2
SELECT id FROM scored ORDER BY -d LIMIT 1;
--> 2
SELECT id FROM scored ORDER BY d IS NOT NULL, d LIMIT 1;
--> 2
SELECT id FROM t ORDER BY array_norm(v) LIMIT 1;
--> 2
--@ since 4.2
SELECT id FROM t ORDER BY vector_l2_distance(v, array(0F, 0F)) LIMIT 1;
--> 2
