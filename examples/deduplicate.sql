-- Semantic de-duplication: keep a text unless an earlier one that is kept is near-identical.
CREATE TEMP VIEW texts AS SELECT * FROM VALUES
  (1, 'The quick brown fox jumps over the lazy dog'),
  (2, 'Vectors are scored a batch at a time'),
  (3, 'the quick brown fox jumps over the lazy dog!!'),
  (4, 'Parquet stores lists as levels and values'),
  (5, 'Vectors are scored one batch at a time') t(id, text);

-- Counts of hashed three-letter runs stand in for a model's embeddings.
CREATE TEMP VIEW embedded AS
SELECT id, text, transform(sequence(0, 255), slot -> size(filter(runs, run -> run = slot)))::FLOAT[256] AS v
FROM (
  SELECT *, transform(sequence(1, length(text) - 2), i -> pmod(hash(substr(lower(text), i, 3)), 256)) AS runs
  FROM texts);

SELECT id, text FROM deduplicate(TABLE(embedded), 'v', similarity => 0.85, order_by => 'id')
ORDER BY id;
--> 1 | The quick brown fox jumps over the lazy dog
--> 2 | Vectors are scored a batch at a time
--> 4 | Parquet stores lists as levels and values
