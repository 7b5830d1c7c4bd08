CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, array(1F, 2F), array(10F, 20F), array(1, 2), 2F, 0.5D),
  (2, array(3F, NULL), array(1F, 1F), array(3, 4), 0F, 1D),
  (3, NULL, array(1F, 1F), array(5), NULL, 2D) t(id, a, b, n, w, d);

SELECT a + b, a - b, a * b, a / b, -a, 1 - a, a * w FROM t ORDER BY id;
--> [11.0, 22.0] | [-9.0, -18.0] | [10.0, 40.0] | [0.1, 0.1] | [-1.0, -2.0] | [0.0, -1.0] | [2.0, 4.0]
--> [4.0, NULL] | [2.0, NULL] | [3.0, NULL] | [3.0, NULL] | [-3.0, NULL] | [-2.0, NULL] | [0.0, NULL]
--> NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT 0.5 * a + 0.25 * b - array(1, 1) / 2, (a + b) * d + a, a + NULL FROM t WHERE id = 1;
--> [2.5, 5.5] | [6.5, 13.0] | NULL
SELECT typeof(0.7 * a), typeof(a / 3), typeof(a + n), typeof(a + array(0.1, 0.2)), typeof(a * d), typeof(n + n), typeof(a::FLOAT[2] - b) FROM t WHERE id = 1;
--> array<float> | array<float> | array<float> | array<float> | array<double> | array<bigint> | float[2]
-- A constant beyond the range of FLOAT does not spoil an answer within it.
SELECT a * 1e30F * 1e-50, a * 1e-30F / 1e-50 FROM t WHERE id = 1;
--> [1.00000005E-20, 2.0000001E-20] | [1.0E20, 2.0E20]
SELECT (a + b) * 2, count(*) FROM t WHERE id = 1 GROUP BY a + b;
--> [22.0, 44.0] | 1
SELECT aggregate(collect_list(b), array(0F, 0F), (sum, v) -> sum + v), avg(b * 3 - 1) FROM t;
--> [12.0, 22.0] | [11.0, 21.0]
SELECT 2 * b + n FROM t;
--! operator +: sizes differ (left is 2, right is 1)
SELECT array_value(1, 2) * array_value(1, 2, 3);
--! operator *
--! sizes differ (left is 2, right is 3)
SELECT if(id < 3, size(b + n), 0) FROM t ORDER BY id;
--> 2
--> 2
--> 0
SELECT b / w + 1 FROM t;
--! operator /: division by zero
SELECT try_divide(b, w) FROM t WHERE id = 2;
--> NULL
-- Integers stay exact, and overflow as Spark's do.
CREATE TEMP VIEW whole AS SELECT * FROM VALUES
  (array(9007199254740993, -3, NULL), array(127Y, 2Y, 1Y), array(-9223372036854775808)) t(big, small, least);
SELECT big + small, big - 2, 3 * big, -big, small * small * 2 - 1, small / 2, (big - 9007199254740992) * 0.5 FROM whole;
--> [9007199254741120, -1, NULL] | [9007199254740991, -5, NULL] | [27021597764222979, -9, NULL] | [-9007199254740993, 3, NULL] | [32257, 7, 1] | [63.5, 1.0, 0.5] | [0.5, -4.503599627370498E15, NULL]
SELECT big * 1024 + 1 FROM whole;
--! operator *: BIGINT overflow
SELECT least - 1 FROM whole;
--! operator -: BIGINT overflow
SELECT -least FROM whole;
--! operator -: BIGINT overflow
SELECT try_add(least, -1), try_multiply(small, 2), typeof(small::TINYINT[3] + 1) FROM whole;
--> NULL | [254, 4, 2] | bigint[3]
SELECT array('a') + 1;
--! DATATYPE_MISMATCH
SET spark.sql.ansi.enabled = false;
SELECT b / w + 1 FROM t WHERE id = 2;
--> [NULL, NULL]
SELECT big + big * 1023 + 1, -least FROM whole;
--> [-9223372036854774783, -3071, NULL] | [-9223372036854775808]
SET spark.sql.ansi.enabled = true;

SELECT list_sum(a), list_avg(a), list_argmin(a), list_argmax(a), list_sum(n), list_sum(slice(b, 3, 1)), list_argmax(slice(b, 3, 1)) FROM t ORDER BY id;
--> 3.0 | 1.5 | 0 | 1 | 3.0 | NULL | NULL
--> 3.0 | 3.0 | 0 | 0 | 7.0 | NULL | NULL
--> NULL | NULL | NULL | NULL | 5.0 | NULL | NULL
SELECT list_sum(array(1e308, 1e308, -1e308)), list_avg(array(1e308, 1e308)), list_argmax(array(1D, double('nan'))), list_argmax(array(9007199254740992, 9007199254740993)), list_sum(array(0.5, 0.25)), list_sum(NULL);
--> 1.0E308 | 1.0E308 | 1 | 1 | 0.75 | NULL
SELECT list_distance(a, a), list_inner_product(a, b), list_negative_dot_product(a, b) FROM t WHERE id = 1;
--> 0.0 | 50.0 | -50.0

SELECT array_matmul(array(array(1, 1), array(0.5, 0), array(0, 0)), a), array_matmul(array(a, b), b) FROM t ORDER BY id;
--> [3.0, 0.5, 0.0] | [50.0, 500.0]
--> NULL | NULL
--> NULL | NULL
SELECT typeof(array_matmul(array(array(1, 1), array(0.5, 0)), a)), typeof(array_matmul('[[1, 2]]'::DOUBLE[2][1], n)) FROM t WHERE id = 1;
--> float[2] | double[1]
SELECT array_matmul(array(array(2e38F, -1e38F)), a) FROM t WHERE id = 1;
--> [0.0]
SELECT array_matmul(array(array(1F, 2F), array(1F)), b) FROM t;
--! array_matmul: a matrix has lists of sizes 1 and 2
SELECT array_matmul(array(array(1F, 2F, 3F)), b) FROM t;
--! array_matmul: sizes differ (the matrix's rows are 3, the vector is 2)
SELECT array_matmul(a, b) FROM t;
--! argument 1 must be an array of arrays of numbers

CREATE TEMP VIEW docs AS SELECT * FROM VALUES
  (1, array(array(1F, 0F), array(0F, 2F))), (2, array(array(3F, 3F))), (3, array(array(1F, 1F), array(float('-inf'), 0F))),
  (4, array(array(1F, NULL))), (5, array()), (6, NULL) t(id, m);
SELECT id, array_maxsim(array(array(1, 0.5), array(0.5, 1)), m) AS s FROM docs ORDER BY s DESC, id LIMIT 3;
--> 2 | 9.0
--> 1 | 3.0
--> 3 | NULL
SELECT a.id, b.id, array_maxsim(a.m, b.m) FROM docs a JOIN docs b ON nearest_by(array_maxsim(a.m, b.m), 1) AND a.id <> b.id ORDER BY 1;
--> 1 | 2 | 9.0
--> 2 | 1 | 6.0
SELECT array_maxsim(array(array(1F)), m) FROM docs;
--! array_maxsim: sizes differ (left is 1, right is 2)
SELECT array_maxsim(array(array(1F), array(1F, 2F)), m) FROM docs;
--! array_maxsim: a matrix has lists of sizes 1 and 2
