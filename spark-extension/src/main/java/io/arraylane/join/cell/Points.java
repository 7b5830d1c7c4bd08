package io.arraylane.join.cell;

import io.arraylane.function.value.ElementReader;
import io.arraylane.index.Space;
import io.arraylane.join.run.JoinSide;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.vector.FlatVector;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * Turns the embeddings of stored rows into the points that centroids are compared with. For one
 * thread.
 */
final class Points {
  private final Space.Converter converter;
  private final ElementReader reader;
  private final Function<InternalRow, ArrayData> embeddings;

  Points(Space space, JoinSide side, Kernels kernels) {
    converter = space.converter(kernels);
    reader = new ElementReader(side.elementType());
    embeddings = side.embeddings();
  }

  /** Null if the embedding is NULL, or has no point. */
  float[] of(InternalRow row) {
    ArrayData embedding = embeddings.apply(row);
    return embedding == null ? null : converter.point(reader.read(embedding));
  }

  float[] of(EmbeddingBlock block, int row) {
    return block.isComplete(row) ? converter.point(block.elements(row)) : null;
  }

  /** The length of an embedding that has a point. */
  double norm(InternalRow row) {
    FlatVector elements = reader.read(embeddings.apply(row));
    return Math.sqrt(
        IntStream.range(0, elements.rows())
            .mapToDouble(at -> Math.pow(elements.doubleAt(at), 2))
            .sum());
  }
}
