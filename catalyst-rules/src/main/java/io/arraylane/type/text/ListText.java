package io.arraylane.type.text;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;

/**
 * Arrays as text. Our part is only the nesting: between text and a value whose leaves are strings.
 * Spark's cast converts the leaves.
 */
public final class ListText {
  private ListText() {}

  /** The text as a value of the type's nesting, {@link #withTextLeaves}. */
  public static Object split(String text, DataType type) throws MalformedText {
    return TextReader.read(text, type);
  }

  /** The other way. */
  public static String join(Object leavesAsText, DataType type) {
    return TextWriter.write(new GenericInternalRow(new Object[] {leavesAsText}), type);
  }

  /** Reads one text after another in full, outside any plan. */
  public static final class Parser {
    private final DataType plain;
    private final Cast leaves;

    public Parser(DataType type) {
      plain = Sizes.erase(type).asNullable();
      leaves =
          Casts.inMode(new BoundReference(0, withTextLeaves(plain), true), plain, EvalMode.ANSI());
    }

    public Object parse(String text) throws MalformedText {
      return leaves.eval(new GenericInternalRow(new Object[] {TextReader.read(text, plain)}));
    }
  }

  public static SparkRuntimeException error(DataType target, MalformedText cause) {
    return Errors.atRuntime("cast to %s: %s".formatted(target.simpleString(), cause.getMessage()));
  }

  /** Whether the type holds arrays, and its text loses nothing of it. */
  public static boolean canWrite(DataType type) {
    return Sizes.any(type)
        && !type.existsRecursively(
            part ->
                part instanceof VariantType
                    || part instanceof UserDefinedType
                    || part instanceof NullType);
  }

  /** The same nesting, with no sizes, and strings at the bottom. */
  public static DataType withTextLeaves(DataType type) {
    return Nesting.parts(type).isEmpty() && !(type instanceof StructType)
        ? DataTypes.StringType
        : Nesting.mapParts(Sizes.eraseOuter(type), (i, part) -> withTextLeaves(part)).asNullable();
  }
}
