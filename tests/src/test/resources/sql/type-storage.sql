-- Catalog tables keep N in every format, and enforce it.
CREATE TABLE in_parquet (id INT, v FLOAT[2], m INT[2][], s STRUCT<a: MAP<INT, INT[1]>>) USING parquet PARTITIONED BY (id);
INSERT INTO in_parquet (id, v, m, s) VALUES (1, array(1, 2), array(array(3, 4)), struct(map(5, array(6)))), (2, NULL, NULL, NULL);
SELECT typeof(v), typeof(m), typeof(s), v, m, s, _metadata.file_size > 0 FROM in_parquet ORDER BY id;
--> float[2] | array<int[2]> | struct<a:map<int,int[1]>> | [1.0, 2.0] | [[3, 4]] | {{5 -> [6]}} | true
--> float[2] | array<int[2]> | struct<a:map<int,int[1]>> | NULL | NULL | NULL | true
INSERT INTO in_parquet (id, v) VALUES (3, array(1F, 2F)), (4, array(1F, 2F, 3F));
--! column `v` of table `spark_catalog`.`default`.`in_parquet`: expected size 2, but found size 3
INSERT INTO in_parquet PARTITION (id = 3) BY NAME SELECT array(array(1)) AS M;
--! column `m`
--! expected size 2, but found size 1
SELECT count(*) FROM in_parquet;
--> 2
ALTER TABLE in_parquet ADD COLUMNS (added ARRAY<DOUBLE, 3> COMMENT 'new');
ALTER TABLE in_parquet ADD COLUMN short INT[2] DEFAULT array(1);
--! the default of column `short`: expected size 2, but found size 1
ALTER TABLE in_parquet ALTER COLUMN v COMMENT 'kept';
ALTER TABLE in_parquet ALTER COLUMN v TYPE FLOAT[3];
--! ALTER COLUMN cannot set a size
DESCRIBE in_parquet;
--> v | float[2] | kept
--> m | array<int[2]> | NULL
--> s | struct<a:map<int,int[1]>> | NULL
--> added | double[3] | new
--> id | int | NULL
--> # Partition Information |  |
--> # col_name | data_type | comment
--> id | int | NULL
DESCRIBE in_parquet added;
--> col_name | added
--> data_type | double[3]
--> comment | new
DESCRIBE QUERY SELECT v FROM in_parquet;
--> v | float[2] | kept
INSERT INTO in_parquet (id, added) VALUES (5, array(1));
--! column `added`
CREATE TABLE in_orc USING orc AS SELECT v, m FROM in_parquet;
CREATE TABLE in_json LIKE in_orc USING json;
INSERT INTO in_json TABLE in_orc;
SELECT typeof(v), typeof(m), array_norm(v) > 2, m FROM in_json WHERE v IS NOT NULL;
--> float[2] | array<int[2]> | true | [[3, 4]]
INSERT OVERWRITE in_orc VALUES (array(1), NULL);
--! expected size 2, but found size 1
CREATE VIEW over_tables (w, n) AS SELECT v, CAST(m AS BIGINT[2][1]) FROM in_parquet UNION ALL SELECT v, m::BIGINT[2][1] FROM in_json;
SELECT DISTINCT typeof(w), typeof(n) FROM over_tables;
--> float[2] | bigint[2][1]
DESCRIBE over_tables;
--> w | float[2] | kept
--> n | bigint[2][1] | NULL
DROP VIEW over_tables;
-- CSV holds arrays as text.
CREATE TABLE in_csv (id INT, v FLOAT[2], words STRING[5], odd STRUCT<b: BINARY, t: TIMESTAMP, m: MAP<STRING, DECIMAL(3, 1)>>[1]) USING csv;
INSERT INTO in_csv VALUES (1, array(1e-30, float('NaN')), array('NULL', NULL, 'a,"b"', ' it\'s\\\n', ''), array(struct(X'00ff5c', TIMESTAMP'2020-01-02 03:04:05.678901', map('k:', 1.5)))), (2, NULL, NULL, NULL);
SELECT typeof(v), v, words = array('NULL', NULL, 'a,"b"', ' it\'s\\\n', ''), words[1], odd[0].b, odd[0].t::STRING, odd[0].m FROM in_csv ORDER BY id;
--> float[2] | [1.0E-30, NaN] | true | NULL | 0x00ff5c | 2020-01-02 03:04:05.678901 | {k: -> 1.5}
--> float[2] | NULL | NULL | NULL | NULL | NULL | NULL
INSERT INTO in_csv (id, v) VALUES (3, array(1));
--! column `v`
--! expected size 2, but found size 1
CREATE TABLE csv_copy USING csv AS SELECT id, v FROM in_csv;
INSERT INTO csv_copy SELECT 3, array(5, 6);
ALTER TABLE csv_copy ADD COLUMN added INT[1];
SELECT v, typeof(v), typeof(added) FROM csv_copy WHERE id <> 2 ORDER BY id;
--> [1.0E-30, NaN] | float[2] | int[1]
--> [5.0, 6.0] | float[2] | int[1]
SELECT typeof(a.v), typeof(b.v), array_distance(a.v, b.v) FROM csv_copy a JOIN csv_copy b USING (id) WHERE id = 3;
--> float[2] | float[2] | 0.0
DESCRIBE csv_copy;
--> id | int | NULL
--> v | float[2] | NULL
--> added | int[1] | NULL
DROP TABLE in_parquet;
DROP TABLE in_orc;
DROP TABLE in_json;
DROP TABLE in_csv;
DROP TABLE csv_copy;

-- A query that shows the declared size is accepted, however large that is.
CREATE TABLE roomy (v FLOAT[200]) USING parquet;
INSERT OVERWRITE roomy SELECT array_repeat(1F, 200)::FLOAT[200];
SELECT size(v) FROM roomy;
--> 200
DROP TABLE roomy;
