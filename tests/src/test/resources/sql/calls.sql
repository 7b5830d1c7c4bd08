CREATE TEMP VIEW t AS SELECT id, g, if(x IS NULL, NULL, array(float(x), 0F)) AS v
FROM (SELECT id + 1 AS id, if(id = 2, 'b', 'a') AS g, try_element_at(array(0, 1, 2, 7), int(id) + 1) AS x FROM range(5));

SELECT id, id_right, d, n FROM nearest_join(TABLE(t), TABLE(t), 1, 'l2', vector => 'v', how => 'left',
  on => 'g', where => 'id <> id_right', score => 'd', rank => 'n') WHERE id > 2 ORDER BY id;
--> 3 | NULL | NULL | NULL
--> 4 | 2 | 6.0 | 1
--> 5 | NULL | NULL | NULL
WITH q AS (SELECT array(6F, 0F) AS w)
SELECT id FROM nearest_join(left => TABLE(q), right => TABLE(t), k => 1, by => '-array_distance(w, v)');
--> 4
WITH j AS (SELECT * FROM nearest_join(TABLE(t), TABLE(t), 2, 'l2', vector => 'v', rank => 'n') WHERE id = 4)
SELECT a.n, b.n FROM j a JOIN j b ON a.n < b.n;
--> 1 | 2
SELECT id, score FROM search(TABLE(t), 'v', array(6, 0), 9, 'l2');
--> 4 | 1.0
--> 3 | 4.0
--> 2 | 5.0
--> 1 | 6.0

SELECT id FROM deduplicate(TABLE(t), 'v', distance => 1, order_by => 'id') ORDER BY id;
--> 1
--> 3
--> 4
--> 5
SELECT id, id_right FROM duplicates(TABLE(t), 'v', distance => 1, order_by => 'if(id = 2, 0, NULL) ASC NULLS LAST, id DESC') ORDER BY id;
--> 1 | 2
--> 3 | 2
WITH c AS (SELECT * FROM duplicate_groups(TABLE(t), 'v', distance => 1, on => array('g')))
SELECT count(*), count_if(a.group < b.group) FROM c a CROSS JOIN c b;
--> 25 | 9
SELECT count(*) FROM duplicates(TABLE(SELECT * FROM t WHERE id < 0), 'v', similarity => 0.9, order_by => 'id');
--> 0

CREATE TABLE call_rows USING parquet AS SELECT * FROM t;
CREATE VIEW call_view AS SELECT id FROM deduplicate(TABLE(call_rows), 'v', distance => 9, order_by => 'id');
SELECT count(*) FROM call_view;
--> 2
DROP VIEW call_view;
DROP TABLE call_rows;

-- The user's own function of one of these names wins.
CREATE TEMPORARY FUNCTION search(x INT) RETURNS TABLE (y INT) RETURN SELECT x + 1;
SELECT * FROM search(1);
--> 2
DROP TEMPORARY FUNCTION search;
CREATE FUNCTION duplicates(x INT) RETURNS TABLE (y INT) RETURN SELECT x + 2;
SELECT * FROM duplicates(1);
--> 3
DROP FUNCTION default.duplicates;
SELECT id FROM search(TABLE(t), 'v', array(6, 0), 1, 'l2');
--> 4

SELECT * FROM deduplicate(TABLE(t), 'v', distance => 1, order_by => 'di DESC');
--! order_by must name one column, but there is no column di among [id, g, v]
SELECT * FROM deduplicate(TABLE(t), 'v', distance => 1, order_by => 'map(1, 2)');
--! rows cannot be ordered by a value of the type map
SELECT * FROM deduplicate(TABLE(t), 'v', radius => 1);
--! each at most once
SELECT * FROM nearest_join(TABLE(t), TABLE(t), 1);
--! by is required
SELECT * FROM nearest_join(TABLE(t), TABLE(t), 1, 'l2', vector => 'v', exclude => TABLE(SELECT 1 AS id));
--! exclude needs a column of the left side
SELECT * FROM nearest_join(TABLE(t), TABLE(t), 1, 'l2', vector => 'v', exclude => TABLE(SELECT 1 AS id, 2 AS id_right, 3 AS stars));
--! but it has stars
