-- Shrinks vectors to bits, searches the bits, and reranks the best few with the floats.
CREATE TEMP VIEW items AS
SELECT id, transform(sequence(1, 64), i -> float(sin(hash(id div 10, i)) + sin(hash(id, i)) / 4)) AS v
FROM range(500);

-- Keep the first 48 elements, project them onto 32 directions, and keep each one's sign: 4 bytes a row.
CREATE TEMP VIEW small AS
SELECT id, v, array_to_bits(array_matmul(
  (SELECT transform(sequence(1, 32), r -> transform(sequence(1, 48), c -> float(sin(hash(r, c, 1)))))),
  slice(v, 1, 48))) AS bits
FROM items;

-- The 20 nearest by bits, of which the floats choose the best. Rows of one ten are alike.
SELECT q.id, max_by(c.id, array_cosine_similarity(q.v, c.v)) div 10 AS ten
FROM small q JOIN small c ON nearest_by(array_hamming_distance(q.bits, c.bits), 20) AND q.id <> c.id
WHERE q.id IN (7, 123)
GROUP BY q.id
ORDER BY q.id;
--> 7 | 0
--> 123 | 12

DROP VIEW small;
DROP VIEW items;
