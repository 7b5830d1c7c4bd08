-- SQL that holds nothing of ours keeps its meaning.
CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, array(1F, 2F)), (2, NULL) t(id, v);
SELECT id, v, v[0] FROM t;
--> 1 | [1.0, 2.0] | 1.0
--> 2 | NULL | NULL
SELECT v[2] FROM t;
--! INVALID_ARRAY_INDEX
