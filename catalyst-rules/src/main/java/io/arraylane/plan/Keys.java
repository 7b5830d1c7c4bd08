package io.arraylane.plan;

import io.arraylane.interop.Singletons;
import org.apache.spark.sql.catalyst.expressions.CollationKey;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** The join compares keys as bytes, so values that SQL takes for equal must get the same bytes. */
public final class Keys {
  private Keys() {}

  /** False only for a struct, an array or a map that holds a string with a collation. */
  public static boolean canNormalize(DataType type) {
    return type instanceof StringType || UnsafeRowUtils.isBinaryStable(type);
  }

  /** The value with one NaN and one zero, or a collated string's sort key. NULL stays NULL. */
  public static Expression normalized(Expression value) {
    if (!canNormalize(value.dataType())) {
      throw new IllegalArgumentException(
          "%s cannot be a key, as it holds a string with a collation; name its fields one by one"
              .formatted(value.sql()));
    }
    return UnsafeRowUtils.isBinaryStable(value.dataType())
        ? Singletons.withNormalFloats(value)
        : new CollationKey(value);
  }
}
