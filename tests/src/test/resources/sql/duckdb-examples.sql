-- The examples with which DuckDB introduced its ARRAY type, in Spark's spelling.
SELECT array_value(1, 2, 3), typeof(array_value(1, 2, 3));
--> [1, 2, 3] | int[3]
SELECT array_value(1, 2, 3)[1], list_extract(array_value(1, 2, 3), 2), element_at(array_value(1, 2, 3), 2);
--> 2 | 2 | 2
SELECT array(3, 2, 1)::INT[3];
--> [3, 2, 1]
SELECT array(3, 2, 1)::INT[4];
--! expected size 4, but found size 3
SELECT v, typeof(v), length(v), array_length(v, 2) FROM (SELECT array_value(array_value(1, 2), array_value(3, 4), array_value(5, 6)) AS v);
--> [[1, 2], [3, 4], [5, 6]] | int[2][3] | 3 | 2
SELECT v, typeof(v) FROM (SELECT array_value(named_struct('a', 1, 'b', 2), named_struct('a', 3, 'b', 4)) AS v);
--> [{1, 2}, {3, 4}] | struct<a:int,b:int>[2]
SELECT collect_list(i), typeof(collect_list(i)) FROM VALUES (array(1, 2)), (array(1, 2, 3)) t(i);
--> [[1, 2], [1, 2, 3]] | array<array<int>>
