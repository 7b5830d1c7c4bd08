-- Stores vectors in a table, and finds those nearest to a query.
CREATE TABLE colours (name STRING, rgb FLOAT[3]) USING parquet;

INSERT INTO colours VALUES
  ('red', array(255, 0, 0)), ('orange', array(255, 165, 0)), ('gold', array(255, 215, 0)),
  ('green', array(0, 128, 0)), ('navy', array(0, 0, 128)), ('unknown', NULL);

SELECT name, round(array_distance(rgb, '[250, 180, 10]'::FLOAT[3]), 1) AS distance
FROM colours
ORDER BY distance
LIMIT 2;
--> orange | 18.7
--> gold | 36.7

DROP TABLE colours;
