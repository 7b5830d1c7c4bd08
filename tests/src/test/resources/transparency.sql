-- A statement that starts with "may fail" is compared by its error's condition too.
CREATE TABLE t USING parquet PARTITIONED BY (part) AS
SELECT id, id % 3 AS part, concat('n', id % 7) AS name, named_struct('a', id, 'l', array(id, NULL)) AS s, map(id % 2, array(1.5)) AS m,
  CASE id % 11 WHEN 0 THEN NULL WHEN 1 THEN array() WHEN 2 THEN array(1F, NULL, float('NaN'), -0F)
    ELSE transform(sequence(1, int(id % 40) + 1), i -> float(sin(id * i))) END AS v,
  transform(sequence(0, int(id % 5)), i -> i * 600000000L) AS longs, array(int(id), 2147483647) AS ints, array(DATE'2020-01-01') AS date
FROM range(0, 120, 1, 1);
CREATE TABLE u USING orc AS SELECT id, part, v, ints FROM t WHERE id % 4 = 0;
SELECT * FROM t ORDER BY id;
SELECT id, v[0], get(v, 30), size(v), date[0], ints::ARRAY<BIGINT>[0], array(1, 2)[1], m[0][0], s.l[0] FROM t WHERE size(v) > 0 ORDER BY id;
SELECT name || '-' || id, v || v, slice(v, 1, 2), array_distinct(v), flatten(array(v, v)), array_append(v, 1F), filter(v, x -> x > 0) FROM t ORDER BY id;
SELECT name || 'x', count(*), max(v), sum(size(v)), avg(id) FROM t GROUP BY name || 'x' HAVING name || 'x' > 'n1' ORDER BY name || 'x';
SELECT id, transform(v, x -> x * 2F + id), transform(v, (x, i) -> if(x > 0, x / (i + 1), -x)), zip_with(v, longs, (x, y) -> x + y) FROM t ORDER BY id;
SELECT id, array_max(transform(v, x -> abs(x))), transform(v, x -> transform(longs, y -> x * y)), transform(v, x -> name) FROM t WHERE part = 1 ORDER BY id;
SELECT id FROM t WHERE array_min(transform(v, x -> x * x)) < 0.001 AND name LIKE 'n%' ORDER BY id;
SELECT part, max(array_max(transform(v, x -> exp(x)))), count(DISTINCT transform(ints, x -> x % 2)) FROM t GROUP BY part ORDER BY 1;
SELECT aggregate(v, 0D, (s, x) -> s + x), exists(v, x -> x IS NULL), array_sort(v), CASE WHEN id > 60 THEN transform(v, x -> x + 1F) END FROM t ORDER BY id;
SELECT a.id, transform(a.v, x -> x * b.id), zip_with(a.v, b.v, (x, y) -> x - y) FROM t a JOIN u b ON a.id = b.id + 1 ORDER BY 1;
SELECT a.id, b.id FROM t a FULL JOIN u b ON transform(a.v, x -> x + 0F) = b.v ORDER BY 1, 2;
SELECT a.id, b.id FROM u a JOIN u b ON array_max(zip_with(a.v, b.v, (x, y) -> x * y)) > 0.99 AND a.id < b.id ORDER BY 1, 2;
SELECT id, (SELECT max(size(v)) FROM u WHERE u.part = t.part) FROM t WHERE v IN (SELECT v FROM u) OR EXISTS (SELECT 1 FROM u WHERE u.id = t.id + 1) ORDER BY id;
SELECT id, transform(v, x -> x * n) FROM (SELECT id, v, (SELECT max(id) FROM u) AS n FROM t) ORDER BY id LIMIT 9;
SELECT id, lag(v, 1, array(1F)) OVER w, collect_list(ints[0]) OVER w, row_number() OVER w FROM t WINDOW w AS (PARTITION BY part ORDER BY id) ORDER BY id;
SELECT * FROM (SELECT a.id, b.id AS other, row_number() OVER (PARTITION BY a.id ORDER BY abs(a.id - b.id), b.id) AS n FROM u a, u b) WHERE n <= 2 ORDER BY 1, 3;
SELECT id, p, e FROM t, LATERAL posexplode_outer(transform(longs, x -> x DIV 7)) g(p, e) ORDER BY 1, 2;
WITH both AS (SELECT v FROM t UNION SELECT v FROM u UNION ALL SELECT array(1)) SELECT typeof(v), size(v), count(*) FROM both GROUP BY ROLLUP (1, 2) ORDER BY 1, 2, 3;
SELECT * FROM (SELECT id, ints, longs FROM t WHERE id < 3) UNPIVOT (l FOR kind IN (ints, longs)) ORDER BY 1, 2;
CREATE VIEW w (id, doubled COMMENT 'twice') AS SELECT id, transform(v, x -> x + x) AS d FROM t;
CACHE TABLE w;
SELECT id, transform(doubled, x -> x / 2F) FROM w ORDER BY id;
DESCRIBE w;
SHOW CREATE TABLE u;
ALTER TABLE u ADD COLUMN added ARRAY<INT> DEFAULT array(7);
INSERT INTO u (id, v) VALUES (-1, array(1, 2));
SELECT id, v, transform(added, x -> x + 1) FROM u ORDER BY id LIMIT 3;
CREATE OR REPLACE TEMP FUNCTION halves(l ARRAY<FLOAT>) RETURNS ARRAY<DOUBLE> RETURN transform(l, x -> x / 2);
DECLARE OR REPLACE q ARRAY<FLOAT> DEFAULT array(1, 2);
SELECT halves(v), zip_with(v, q, (x, y) -> x * y) FROM t ORDER BY id LIMIT 9;
EXECUTE IMMEDIATE 'SELECT date[0], ints[?] FROM t WHERE id = ?' USING 1, 5;
STREAM t SELECT part, max(array_max(transform(v, x -> x * 2F))), count(*) FROM stream GROUP BY part;
-- may fail
SELECT transform(ints, x -> x + 1) FROM t ORDER BY id;
-- may fail
SELECT sum(array_max(transform(longs, x -> 5 DIV x))) FROM t;
-- may fail
SELECT id FROM t WHERE id > 200 OR size(transform(v, x -> v[int(id)])) > 0 ORDER BY id;
-- may fail
SELECT transform(v, x -> CAST(x * 1000 AS TINYINT)) FROM t ORDER BY id;
-- may fail
SELECT length(v) FROM t;
-- may fail
SELECT CAST('[1]' AS ARRAY<INT>);
-- may fail
SELECT date[0] || s FROM t;
-- may fail
SELECT date[0], ) FROM t;
-- may fail
EXECUTE IMMEDIATE 'SELECT date[0], :absent FROM t' USING 1 AS other;
-- may fail
CREATE TABLE lists USING csv AS SELECT v FROM t;
DROP VIEW w;
DROP TABLE t;
DROP TABLE u;
