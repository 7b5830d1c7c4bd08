package io.arraylane.parquet.decode;

import io.arraylane.type.stored.Float16Lists;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** How a file stores a number. */
enum Stored {
  INT32(
      4, Set.of(Primitive.BYTE, Primitive.SHORT, Primitive.INT, Primitive.LONG, Primitive.DOUBLE)),
  INT64(8, Set.of(Primitive.LONG)),
  FLOAT16(2, Set.of(Primitive.FLOAT, Primitive.DOUBLE)),
  FLOAT(4, Set.of(Primitive.FLOAT, Primitive.DOUBLE)),
  DOUBLE(8, Set.of(Primitive.DOUBLE));

  /** Of one PLAIN value. */
  final int bytes;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
  private final Set<Primitive> readAs;

  Stored(int bytes, Set<Primitive> readAs) {
    this.bytes = bytes;
    this.readAs = readAs;
  }

  /** Nothing unless the stored type is {@code wanted}, or widens to it as in Spark. */
  static Optional<Stored> of(PrimitiveType stored, Primitive wanted) {
    LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
    if (Float16Lists.isFloat16(stored)) {
      return Optional.of(FLOAT16).filter(each -> each.readAs.contains(wanted));
    }
    // Widened, an unsigned INT32 would need its high bit cleared.
    boolean isPlain =
        annotation == null
            || (annotation instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
                && (integer.isSigned() || integer.getBitWidth() != Integer.SIZE));
    return Arrays.stream(values())
        .filter(each -> isPlain && each.name().equals(stored.getPrimitiveTypeName().name()))
        .filter(each -> each.readAs.contains(wanted))
        .findFirst();
  }
}
