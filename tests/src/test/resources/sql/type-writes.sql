-- A wrong size that is known at analysis fails before an overwrite deletes anything.
CREATE TABLE kept (v FLOAT[2], s STRUCT<n: INT, m: MAP<INT, FLOAT[1][]>>) USING parquet;
INSERT INTO kept VALUES (array(1, 2), NULL);
CREATE TABLE other (v INT[3], s STRUCT<a: BIGINT, b: MAP<BIGINT, INT[2][]>>) USING parquet;
INSERT INTO other VALUES (array(1, 2, 3), struct(1, map(1, array(array(1, 2)))));
INSERT OVERWRITE kept SELECT v, NULL FROM other;
--! column `v` of table `spark_catalog`.`default`.`kept`: expected size 2, but found size 3
INSERT OVERWRITE kept SELECT NULL, s FROM other;
--! column `s` of table `spark_catalog`.`default`.`kept`: expected size 1, but found size 2
INSERT OVERWRITE kept BY NAME SELECT named_struct('m', s.b, 'n', s.a) AS s FROM other;
--! expected size 1, but found size 2
INSERT OVERWRITE kept (v) SELECT array(id) FROM range(3) ORDER BY id;
--! expected size 2, but found size 1
INSERT OVERWRITE kept (v) SELECT /*+ REPARTITION(2) */ array_repeat(id, 4) FROM range(3);
--! expected size 2, but found size 4
INSERT OVERWRITE kept (v) SELECT array(id, id) FROM range(3) UNION ALL SELECT v FROM other;
--! expected size 2, but found size 3
INSERT OVERWRITE kept (v) SELECT array(id, id) FROM range(3) UNION ALL SELECT array() FROM range(3);
--! expected size 2, but found size 0
INSERT OVERWRITE kept (v) WITH c AS (SELECT array(sum(id)) AS v FROM range(3)) SELECT a.v FROM c a, c b;
--! expected size 2, but found size 1
INSERT OVERWRITE kept (s) SELECT struct(1, map_from_arrays(array(1), array(array(array(id), array(id, id))))) FROM range(3);
--! expected size 1, but found size 2
INSERT OVERWRITE kept VALUES (array(1, 2), NULL), (array(1), NULL);
--! expected size 2, but found size 1
SELECT v FROM kept;
--> [1.0, 2.0]
-- A size that need not reach the table is not refused.
INSERT OVERWRITE kept (v) SELECT v FROM (SELECT v FROM other UNION ALL SELECT array(3, 4)) WHERE size(v) = 2;
INSERT INTO kept (v) SELECT if(size(v) <> 2, NULL, v) FROM (SELECT array(id) AS v FROM range(0));
INSERT INTO kept (v) SELECT if(size(v) = 2, v, slice(v, 2, 2)) FROM other;
SELECT v FROM kept ORDER BY v;
--> [2.0, 3.0]
--> [3.0, 4.0]
ALTER TABLE kept CHANGE COLUMN v v FLOAT[3];
--! ALTER COLUMN cannot set a size
DROP TABLE kept;
DROP TABLE other;
-- CHAR and VARCHAR elements.
SELECT typeof(array('a')::CHAR(2)[1]), typeof(CAST(array(array('a')) AS ARRAY<VARCHAR(2)[1]>)), try_cast(array('a') AS CHAR(2)[3]);
--> string[1] | array<string[1]> | NULL
SELECT array('a')::CHAR(2)[3];
--! expected size 3, but found size 1
CREATE TABLE codes (c CHAR(2)[3]) USING parquet;
ALTER TABLE codes ADD COLUMN w VARCHAR(2)[1];
INSERT INTO codes VALUES (array('a', 'bb', NULL), array('c'));
INSERT INTO codes (c) VALUES (array('a'));
--! expected size 3, but found size 1
SELECT typeof(c), typeof(w), typeof(slice(c, 1, 1)), c FROM codes WHERE c IN (SELECT c FROM codes);
--> string[3] | string[1] | array<string> | [a , bb, NULL]
DESCRIBE codes;
--> c | char(2)[3] | NULL
--> w | varchar(2)[1] | NULL
ALTER TABLE codes ADD COLUMN s STRUCT<name: VARCHAR(9), v: FLOAT[2]>;
--! cannot keep a size inside a struct. Use STRING
DROP TABLE codes;
