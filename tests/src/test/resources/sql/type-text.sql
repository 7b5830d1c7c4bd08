-- Each of these is [1, 2], as some program prints it.
CREATE TEMP VIEW saved AS SELECT * FROM VALUES ('[1. 2.]'), ('[ 1.\n   2. ]'), ('[1\r\n\t2]'), ('[1.e+00 2.000e+00]'), ('{1,2}'), ('(1, 2)'), ('"[1. 2.]"'),
  ('[np.float32(1.0), np.float32(2.0)]'), ('[np.int64(1), numpy.uint8(2)]'), ("[Decimal('1'), np.longdouble('2.0')]"), ('[tensor(1.), tensor(2., grad_fn=<AddBackward0>)]'),
  ('array([1., 2.], dtype=float32)'), ('np.array([1,\n       2], shape=(2,), dtype=np.int8)'), ("tensor([1., 2.], device='cuda:0', dtype=torch.float16)"),
  ('tf.Tensor([1. 2.], shape=(2,), dtype=float32)'), ('DenseVector([1.0, 2.0])') t(text);
SELECT text::FLOAT[2] AS v, text::DECIMAL(2, 1)[2] AS d, count(*) FROM saved GROUP BY ALL;
--> [1.0, 2.0] | [1.0, 2.0] | 16
SELECT '[-nan +inf -inf None]'::FLOAT[4], '[np.float64(nan), np.float32(-inf), np.nan, <NA>]'::DOUBLE[4], '{NaN,-Infinity,NULL}'::FLOAT[3], '(7,)'::INT[1], 'array([], dtype=int64)'::INT[], '[0 0.5 0]'::FLOAT[3];
--> [NaN, Infinity, -Infinity, NULL] | [NaN, -Infinity, NaN, NULL] | [NaN, -Infinity, NULL] | [7] | [] | [0.0, 0.5, 0.0]
SELECT '[ True False]'::BOOLEAN[2], '[np.True_, np.False_]'::BOOLEAN[2], '{t,f}'::BOOLEAN[2], "[np.datetime64('2020-01-02')]"::DATE[1], '[2020-01-02 03:04:05]'::TIMESTAMP[1]::STRING, r"[b'a\xff']"::BINARY[1] = array(X'61ff');
--> [true, false] | [true, false] | [true, false] | [2020-01-02] | [2020-01-02 03:04:05] | true
-- Matrices.
SELECT DISTINCT text::INT[2][2] FROM VALUES ('[[1 2]\n [3 4]]'), ('array([[1, 2],\n       [3, 4]])'), ('[array([1, 2]) array([3, 4], dtype=int8)]'), ('[list([1, 2]) list([3, 4])]'), ('{{1,2},{3,4}}'), ('{"[1,2]","[3,4]"}'), ('[(1, 2), (3, 4)]') t(text);
--> [[1, 2], [3, 4]]
-- Strings: each dialect has its own quoting.
SELECT concat_ws('/', transform(text::STRING[], x -> coalesce(x, '-'))) FROM VALUES ("['a b' 'c' None]"), ("[None None 'c']"), ('[None of them, a b, ...]'), ("[np.str_('a'), 'b']"), ('{a,"b c",NULL,"NULL",None}'), ("array(['a', 'b'], dtype='<U1')"), ("('a', None)") t(text);
--> a b/c/-
--> -/-/c
--> None of them/a b/...
--> a/b
--> a/b c/-/NULL/None
--> a/b
--> a/-
-- Text that could mean two things, or nothing, has no value.
SELECT text FROM VALUES ('[1,5 2,5]'), ('[1 2, 3]'), ('[1, 2 3]'), ('[1 000]'), ('[1\u00a0234]'), ('[1\u202f234]'), ('[1,5; 2,5]'), ('{1 2}'), ('(1 2)'), ('[1, 2)'), ('(1, 2,)'), ('1 2'), ('array(1.)'), ('[1 2][3 4]'), ('[[1 2]]'),
  ('(3,[0,1],[1.0,2.0])'), ('{1:1,3:2}/5'), ('[0:1]={1,2}'), ('array([1, 2], 3)'), ('array([1, 2]) * 2'), ('sqrt([1, 4])'), ('[np.float32(1, 2)]'), ('masked_array(data=[1, 2], mask=[True, False])') t(text) WHERE try_cast(text AS FLOAT[]) IS NOT NULL;
SELECT text FROM VALUES ("['it''s']"), ("{'a', 'b'}"), ('{a b}'), ('(a b)'), ("['a' b]"), ('{"a": 1}'), ('{{a},{b}}') t(text) WHERE try_cast(text AS STRING[]) IS NOT NULL;
SELECT '[1,5 2,5]'::FLOAT[2];
--! expected a comma or ] at character 6
SELECT '[1.+2.j 3.+4.j]'::FLOAT[2];
--! CAST_INVALID_INPUT
SELECT '[np.log(2), np.exp(1)]'::FLOAT[2];
--! CAST_INVALID_INPUT
-- What numpy, PyTorch and pandas cut short is an error in any mode.
SET spark.sql.ansi.enabled = false;
SELECT '[np.float32(1.0), np.float32(2.0)]'::FLOAT[2], '[1,5 2,5]'::FLOAT[2], try_cast('[1 ... 2]' AS FLOAT[3]);
--> [1.0, 2.0] | NULL | NULL
SELECT '[0. 1. ... 8. 9.]'::FLOAT[5];
--! the list was cut short with "..." at character 8
SELECT to_fixed_array('tensor([0., 1.,  ..., 9.])', 4, 'float');
--! cut short
SELECT '[[1 2]\n ...\n [3 4]]'::INT[2][3];
--! cut short
SELECT '[0.25, 0.12...'::FLOAT[2];
--! cut short
SELECT "['a' ... 'z']"::STRING[3];
--! cut short
