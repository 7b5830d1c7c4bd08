CREATE TEMP VIEW t AS SELECT * FROM VALUES
  (1, X'F000', array(1F, -1F, 0F, 2F, 1e-45F, float('nan'), -0F, float('inf'), 1F), array(240S, 0S)),
  (2, X'3C01', array(1F, NULL), array(-1S, 1S)),
  (3, X'0000', array(), array(256S, 0S)),
  (4, NULL, NULL, NULL) t(id, b, v, u);

SELECT hex(array_to_bits(v)) FROM t ORDER BY id;
--> 9980
--> NULL
-->
--> NULL
SELECT id, array_hamming_distance(b, X'F001') AS d, array_jaccard_distance(b, X'F000'), array_jaccard_distance(b, b) FROM t ORDER BY d LIMIT 4;
--> 1 | 1.0 | 0.0 | 0.0
--> 2 | 4.0 | 0.7142857142857143 | 0.0
--> 3 | 5.0 | 1.0 | 1.0
--> 4 | NULL | NULL | NULL
SELECT array_hamming_distance(b, u), array_hamming_distance(array_to_bits(v), array(-103Y, 0Y)) FROM t WHERE id < 3 ORDER BY id;
--> 0.0 | 1.0
--> 4.0 | NULL
SELECT a.id, b.id FROM t a JOIN t b ON nearest_by(array_hamming_distance(a.b, b.b), 1) AND a.id <> b.id ORDER BY 1;
--> 1 | 3
--> 2 | 1
--> 3 | 1
SELECT array_hamming_distance(b, X'00') FROM t;
--! array_hamming_distance: sizes differ (left is 2, right is 1)
SELECT array_jaccard_distance(b, u) FROM t;
--! array_jaccard_distance: an element is not a byte
SELECT array_hamming_distance(v, v) FROM t;
--! argument 1 must be BINARY or an array of bytes

SELECT array_from_bytes(b, 'int8'), array_from_bytes(b, 'UINT8'), array_from_bytes(b, 'float16'), array_inner_product(array_from_bytes(b, 'uint8'), u) FROM t WHERE id = 1;
--> [-16, 0] | [240, 0] | [1.4305115E-5] | 57600.0
-- Ties go to the even neighbour, and 65520 is the first to overflow.
SELECT hex(array_to_bytes(array(2049, 2051, 65519.9, 65520, 3e-8, -0D, double('nan')), 'float16')), hex(array_to_bytes(array(257, 259), 'bfloat16'));
--> 00680268FF7B007C01000080007E | 80438243
SELECT array_from_bytes(array_to_bytes(slice(v, 1, 2), 'float32'), 'float32'), array_from_bytes(array_to_bytes(u, 'float64'), 'float64'), hex(array_to_bytes(u * 0.999, 'uint8')) FROM t WHERE id = 1;
--> [1.0, -1.0] | [240.0, 0.0] | EF00
SELECT array_from_bytes(b, 'float32') FROM t;
--! array_from_bytes: 2 bytes are not a whole number of float32, which takes 4
SELECT array_to_bytes(u, 'int8') FROM t;
--! array_to_bytes: an element is beyond the range of int8
SELECT array_to_bytes(v, 'half') FROM t;
--! the type must be one of the constants 'float64'
-- Spark's own expressions still take BINARY for what it is.
SELECT id FROM t WHERE array_to_bits(v) = X'9980' AND coalesce(b, X'00') > X'00';
--> 1

SELECT array_from_bytes(b, 'int8', 2), typeof(array_from_bytes(b, 'float16', 2)) FROM VALUES (1, X'010203FF'), (2, X''), (3, NULL) t(id, b) ORDER BY id;
--> [[1, 2], [3, -1]] | array<float[2]>
--> [] | array<float[2]>
--> NULL | array<float[2]>
SELECT array_from_bytes(X'010203', 'int8', 2);
--! array_from_bytes: 3 bytes are not a whole number of rows, which take 2 each
SELECT array_from_bytes(X'01', 'int8', 0);
--! the width must be a constant from 1 to 100000
