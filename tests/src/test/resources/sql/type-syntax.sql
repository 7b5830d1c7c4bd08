CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(1, 2, 3), array(DATE'2020-01-02')), (2, NULL, NULL) t(id, v, date);
SELECT typeof(v::FLOAT[3]), typeof(CAST(v AS ARRAY<DOUBLE, 3>)), typeof(try_cast(v AS bigint [ 3 ] )), typeof(v::INT[]), typeof(v::DECIMAL(4, 1)[3]), typeof(v::STRING/* a */[/* b */3]) FROM t LIMIT 1;
--> float[3] | double[3] | bigint[3] | array<int> | decimal(4,1)[3] | string[3]
SELECT typeof(NULL::INT[2][3]), typeof(NULL::INT[][2]), typeof(NULL::INT[2][]), typeof(NULL::STRUCT<a: INT[4]>[2]), typeof(CAST(NULL AS MAP<STRING, ARRAY<ARRAY<INT, 2>, 3>>[5])), typeof(NULL::INTERVAL DAY[2]), typeof(NULL::STRING COLLATE UTF8_LCASE[2]);
--> int[2][3] | array<int>[2] | array<int[2]> | struct<a:int[4]>[2] | map<string,int[2][3]>[5] | interval day[2] | string collate UTF8_LCASE[2]
-- Subscripts, strings, comments and quoted names are untouched.
SELECT v::ARRAY<INT>[0], v::ARRAY<INT, 3>[1], (v::INT[3])[2], date[0], array(7, 8)[1], '😀 INT[2]' AS `FLOAT[3]`, /* v::INT[9] */ size(v::INT[3]), 3 > id FROM t WHERE id = 1;
--> 1 | 2 | 3 | 2020-01-02 | 8 | 😀 INT[2] | 3 | true
SELECT v FROM (SELECT v::FLOAT[3] FROM t);
--> [1.0, 2.0, 3.0]
--> NULL
SELECT CAST(v AS FLOAT[3]), ) FROM t;
--! PARSE_SYNTAX_ERROR
--! pos 28
--! SELECT CAST(v AS FLOAT[3]), ) FROM t
-- Limits.
SELECT v::INT[0] FROM t;
--! from 1 to 100000
SELECT CAST(v AS ARRAY<INT, 100001>) FROM t;
--! from 1 to 100000
SELECT CAST(v AS INT[99999999999999999999]) FROM t;
--! from 1 to 100000
SELECT NULL::INT[100000][1000];
--! at most 16777216
SELECT NULL::INT[1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1][1];
--! at most 32 deep
SELECT list_transform(NULL::INT[100000], x -> NULL::INT[1000]);
--! at most 16777216
-- Variables.
DECLARE q FLOAT[2] DEFAULT array(1, 2);
SELECT q, typeof(q), typeof(slice(q, 1, 1));
--> [1.0, 2.0] | float[2] | array<float>
SET VAR q = array(3F, 4F, 5F);
--! variable `q`: expected size 2, but found size 3
SET VAR q = array(3, 4);
SELECT array_norm(q);
--> 5.0
DECLARE wrong FLOAT[2] DEFAULT array(1F);
--! expected size 2, but found size 1
EXECUTE IMMEDIATE 'SELECT typeof(CAST(? AS INT[2])), ?::INT[2], ?' USING array(1, 2), '[3, 4]', 'x';
--> int[2] | [3, 4] | x
-- SQL functions.
CREATE TEMP FUNCTION head3(x FLOAT[3]) RETURNS FLOAT[2] RETURN slice(x, 1, 2);
SELECT head3(v), typeof(head3(v)) FROM t;
--> [1.0, 2.0] | float[2]
--> NULL | float[2]
SELECT head3(array(1F, 2F));
--! expected size 3, but found size 2
CREATE OR REPLACE FUNCTION first_n(x INT[3], n INT) RETURNS INT[2] RETURN slice(x, 1, n);
SELECT first_n(v, 2), typeof(first_n(v, 2)) FROM t WHERE id = 1;
--> [1, 2] | int[2]
SELECT first_n(v, 1) FROM t;
--! expected size 2, but found size 1
SELECT first_n(array(1, 2), 2);
--! expected size 3, but found size 2
DROP FUNCTION first_n;
CREATE TEMP FUNCTION longest(x INT[][2]) RETURNS INT[1] RETURN SELECT slice(x[0], 1, length(x) - 1);
SELECT longest(array(array(7, 8), array())), typeof(longest(NULL));
--> [7] | int[1]
CREATE TEMP FUNCTION origin() RETURNS INT[2] RETURN array(0);
SELECT origin();
--! expected size 2, but found size 1
CREATE TEMP FUNCTION halves(x INT[2], n INT) RETURNS TABLE(half INT[1]) RETURN SELECT slice(x, 1, n);
SELECT half, typeof(half) FROM halves(array(1, 2), 1);
--> [1] | int[1]
SELECT * FROM halves(array(1, 2), 2);
--! expected size 1, but found size 2
SELECT * FROM halves(array(1), 1);
--! expected size 2, but found size 1
CREATE TEMP FUNCTION units() RETURNS TABLE(unit INT[2]) RETURN SELECT array(1) AS one;
SELECT * FROM units();
--! expected size 2, but found size 1
