-- A function of the user's runs in place of ours, whatever its kind, and ours is back once it is dropped.
CREATE DATABASE own;
USE own;
CREATE FUNCTION array_distance(a ARRAY<INT>, b ARRAY<INT>) RETURNS INT RETURN 6;
CREATE OR REPLACE FUNCTION array_distance(a ARRAY<INT>, b ARRAY<INT>) RETURNS INT RETURN 7;
SELECT array_distance(array(0), array(3)), ARRAY_DISTANCE(b => array(0), a => array(3)), (SELECT array_distance(array(0), array(3))), IDENTIFIER('array_' || 'distance')(array(0), array(3));
--> 7 | 7 | 7 | 7
CREATE VIEW theirs AS SELECT array_distance(array(0), array(3)) AS d;
CREATE TEMPORARY FUNCTION array_distance(a ARRAY<INT>, b ARRAY<INT>) RETURNS INT RETURN 8;
SELECT array_distance(array(0), array(3)), own.array_distance(array(0), array(3));
--> 8 | 7
CREATE TEMPORARY FUNCTION array_distance() RETURNS INT RETURN 9;
--! ROUTINE_ALREADY_EXISTS
CREATE OR REPLACE TEMPORARY FUNCTION array_distance() RETURNS INT RETURN 9;
SELECT array_distance();
--> 9
DROP TEMPORARY FUNCTION array_distance;
DROP TEMPORARY FUNCTION IF EXISTS array_distance;
SELECT array_distance(array(0), array(3));
--> 7
-- A view keeps the schema that it was made in.
USE default;
SELECT array_distance(array(0), array(3)), d FROM own.theirs;
--> 3.0 | 7
--@ since 4.2
SET spark.sql.path.enabled = true;
--@ since 4.2
SET PATH = SYSTEM_PATH, spark_catalog.default, spark_catalog.own;
--@ since 4.2
SELECT array_distance(array(0), array(3));
--> 7
--@ since 4.2
SET spark.sql.path.enabled = false;
USE own;
DROP FUNCTION array_distance;
DROP FUNCTION IF EXISTS array_distance;
CREATE TEMPORARY FUNCTION array_distance() RETURNS INT RETURN no_such_column;
--! UNRESOLVED_COLUMN
SELECT array_distance(array(0), array(3)), typeof(array_value(1));
--> 3.0 | int[1]
USE default;
DROP DATABASE own CASCADE;
-- The size of a function's result is known to whatever takes only an array.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(1F, 2F, 3F)), (1, array(3F, 4F, 5F)) t(k, v);
CREATE TEMP FUNCTION g(x ARRAY<FLOAT>) RETURNS FLOAT[3] RETURN x;
CREATE FUNCTION boxed(x ARRAY<FLOAT>) RETURNS STRUCT<a: FLOAT[3]> RETURN named_struct('a', x);
CREATE TEMP FUNCTION size_of_g(x ARRAY<FLOAT>) RETURNS INT RETURN length(g(x));
SELECT avg(g(v)), typeof(avg(g(v))), sum(boxed(v).a), sum(coalesce(g(v), g(g(v)))), max(length(g(v))), max(size_of_g(v)) FROM t;
--> [2.0, 3.0, 4.0] | float[3] | [4.0, 6.0, 8.0] | [4.0, 6.0, 8.0] | 3 | 3
SELECT length(g(v)), g(v)[0] AS x FROM t WHERE length(g(v)) = 3 GROUP BY g(v) ORDER BY x;
--> 3 | 1.0
--> 3 | 3.0
SELECT k FROM t GROUP BY k HAVING avg(g(v))[0] = 2;
--> 1
SELECT avg(g(slice(v, 1, 2))) FROM t;
--! expected size 3, but found size 2
SELECT length(slice(g(v), 1, 2)) FROM t;
--! DATATYPE_MISMATCH
DROP FUNCTION boxed;
