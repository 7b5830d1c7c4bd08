-- array_value, to_fixed_array, array_length and list_extract.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(7, 8, 9)), (2, NULL), (-1, array(4, NULL, 6)) t(i, v);
SELECT array_value(i, 2.5D), array_length(v), list_extract(v, i), list_extract(v, 0), list_extract(v, 4) FROM t;
--> [1.0, 2.5] | 3 | 7 | NULL | NULL
--> [2.0, 2.5] | NULL | NULL | NULL | NULL
--> [-1.0, 2.5] | 3 | 6 | NULL | NULL
SELECT list_extract(v, -2147483648), list_extract(v, 4294967297), list_extract(v, NULL), list_extract(NULL, 1) FROM t WHERE i = 1;
--> NULL | NULL | NULL | NULL
SELECT to_fixed_array(v, 3, 'float'), array_length(array_value(array_value(i, i)), abs(i)) FROM t;
--> [7.0, 8.0, 9.0] | 1
--> NULL | 2
--> [4.0, NULL, 6.0] | 1
SELECT to_fixed_array(v, 2) FROM t;
--! to_fixed_array: expected size 2, but found size 3
SELECT to_fixed_array(v, i) FROM t;
--! the size must be a constant integer
SELECT to_fixed_array(v, 0) FROM t;
--! from 1 to 100000
SELECT array_value();
--! WRONG_NUM_ARGS
SELECT array_length(v, 2) FROM t;
--! dimension 2 is out of range
SELECT array_length(v, i) FROM t;
--! dimension -1 is out of range
SELECT array_length(array(v, NULL), 2), array_length(array(array(v), array(v)), 3) FROM t WHERE i > 0 ORDER BY i;
--> 3 | 3
--> NULL | NULL
SELECT array_length(array(v, array(i)), 2) FROM t;
--! array_length: dimension 2 has lists of sizes 1 and 3
SELECT array_length('text');
--! argument 1 must be a list or an array, but is string
SELECT list_extract(v, 1.5) FROM t;
--! argument 2 must be an integer
CREATE VIEW functions_in_a_view AS SELECT array_distance(array_value(0, 0), array(3, 4)) AS d;
SELECT * FROM functions_in_a_view;
--> 5.0
DROP VIEW functions_in_a_view;
