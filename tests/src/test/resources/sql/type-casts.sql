CREATE TEMP VIEW t AS SELECT * FROM VALUES (array(1)), (array(2, 3)), (array(4, 5, 6)), (array(7, NULL)) t(v);
SELECT try_cast(v AS INT[2]), try_cast(array(v, array(0, 0)) AS DOUBLE[2][2]), array_norm(try_cast(v AS FLOAT[1])) FROM t;
--> NULL | [NULL, [0.0, 0.0]] | 1.0
--> [2, 3] | [[2.0, 3.0], [0.0, 0.0]] | NULL
--> NULL | [NULL, [0.0, 0.0]] | NULL
--> [7, NULL] | [[7.0, NULL], [0.0, 0.0]] | NULL
SELECT v::INT[2] FROM t;
--! cast to int[2]: expected size 2, but found size 1
SELECT array_norm(v::FLOAT[2]) FROM t;
--! cast to float[2]: expected size 2, but found size 1
SELECT * FROM VALUES (array(1, 2)::INT[3]);
--! expected size
--! but found size
SELECT * FROM VALUES ('[1, 2, 3]'::INT[2]);
--! expected size 2, but found size 3
SELECT * FROM VALUES (1, array_distance(array(1), array(1, 2)));
--! array_distance: sizes differ (left is 1, right is 2)
SELECT * FROM VALUES (array_norm(array(3, 4)), array_norm(nvl(NULL, array(1))));
--> 5.0 | 1.0
SELECT named_struct('a', map(1, v))::STRUCT<a: MAP<INT, INT[1]>> FROM t;
--! expected size 1, but found size 2
SELECT array_value(1, 2)::STRING, array_value(1, 2)::STRING[2], typeof(array_value(1, 2)::ARRAY<BIGINT>);
--> [1, 2] | [1, 2] | array<bigint>
SELECT array(300)::TINYINT[1];
--! CAST_OVERFLOW
SELECT 5::INT[1];
--! DATATYPE_MISMATCH
-- Text, as people paste it.
CREATE TEMP VIEW pasted AS SELECT * FROM VALUES ('[1,2.5,-3]'), (' [ 1e2 ,\n nUlL,\tNaN ] '), ('[None, inf, -1.5E-3]'), ('["1", \'2\', Infinity]'), (NULL) t(text);
SELECT text::FLOAT[3], to_fixed_array(text, 3, 'double') = text::DOUBLE[] FROM pasted;
--> [1.0, 2.5, -3.0] | true
--> [100.0, NULL, NaN] | true
--> [NULL, Infinity, -0.0015] | true
--> [1.0, 2.0, Infinity] | true
--> NULL | NULL
SELECT '[[1, 2], NULL, [3, null]]'::INT[2][3], r'["a, b", "NULL", NULL, c d, "\u00e9\"", nullable]'::STRING[6], r'[{"a": 1, b: [x]}]'::STRUCT<a: INT, b: STRING[1]>[1], CAST('[{1: 2020-01-02}]' AS MAP<INT, DATE>[1]);
--> [[1, 2], NULL, [3, NULL]] | [a, b, NULL, NULL, c d, é", nullable] | [{1, [x]}] | [{1 -> 2020-01-02}]
SELECT '[1, 2'::INT[2];
--! expected a comma or ] at character 6
SELECT '[1, , 2]'::INT[3];
--! expected a value
SELECT '[1, x]'::INT[2];
--! CAST_INVALID_INPUT
SELECT '[1, 2]'::INT[3];
--! expected size 3, but found size 2
SELECT try_cast('[1, 2' AS INT[2]), try_cast('[1]' AS INT[2]), try_cast('[1, x]' AS INT[2]), try_cast('[[1], [1, 2]]' AS INT[2][2]);
--> NULL | NULL | [1, NULL] | [NULL, [1, 2]]
-- Spark's own syntax keeps its own error.
SELECT CAST('[1]' AS ARRAY<INT>);
--! DATATYPE_MISMATCH
SET spark.sql.ansi.enabled = false;
SELECT '[1, x]'::INT[2], '[1'::INT[1];
--> [1, NULL] | NULL
SELECT v::INT[2] FROM t;
--! expected size 2, but found size 1
