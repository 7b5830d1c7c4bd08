package io.arraylane.type.text;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.StrictExpression;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.util.List;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Enumeration;
import scala.Option;

/**
 * Arrays as text. Our part is only the nesting: between text and a value whose leaves are strings.
 * Spark's cast converts the leaves.
 */
public final class ListText {
  private ListText() {}

  /** The cast itself, unless it is from text to a list, which Spark lacks. */
  public static Expression readIfText(Cast cast) {
    if (!(cast.child().dataType() instanceof StringType && cast.dataType() instanceof ArrayType)) {
      return cast;
    }
    return Casts.like(
        cast, new Read(cast.child(), cast.dataType(), cast.evalMode()), cast.dataType());
  }

  /** Reads stored text. A malformed row is an error, and a size is only claimed. */
  public static Expression read(Expression text, DataType type) {
    DataType plain = Sizes.erase(type).asNullable();
    return Relabel.to(
        type, Casts.inMode(new Read(text, plain, EvalMode.ANSI()), plain, EvalMode.ANSI()));
  }

  /** Reads one text after another as {@link #read} does, outside any plan. */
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

  /** Whether the type holds arrays, and {@link #write} loses nothing of it. */
  public static boolean canWrite(DataType type) {
    return Sizes.any(type)
        && !type.existsRecursively(
            part ->
                part instanceof VariantType
                    || part instanceof UserDefinedType
                    || part instanceof NullType);
  }

  public static Expression write(Expression value) {
    DataType type = value.dataType();
    return new Write(
        new Cast(value, withTextLeaves(type), Option.apply("UTC"), EvalMode.ANSI()), type);
  }

  private static DataType withTextLeaves(DataType type) {
    return Nesting.parts(type).isEmpty() && !(type instanceof StructType)
        ? DataTypes.StringType
        : Nesting.mapParts(Sizes.eraseOuter(type), (i, part) -> withTextLeaves(part)).asNullable();
  }

  private static final class Read extends StrictExpression {
    private static final long serialVersionUID = 1L;

    private final DataType target;
    private final Enumeration.Value mode;

    Read(Expression text, DataType target, Enumeration.Value mode) {
      super(List.of(text), target, mode);
      this.target = target;
      this.mode = mode;
    }

    @Override
    protected Expression withChildren(List<Expression> replacements) {
      return new Read(replacements.get(0), target, mode);
    }

    @Override
    public DataType dataType() {
      return withTextLeaves(target);
    }

    @Override
    public boolean nullable() {
      return true;
    }

    @Override
    public String prettyName() {
      return "read_list";
    }

    @Override
    public String sql() {
      return child(0).sql();
    }

    @Override
    public Object compute(Object text, Object unused) {
      try {
        return TextReader.read(text.toString(), target);
      } catch (MalformedText e) {
        // A NULL in every row would hide that the elements were lost as they were saved.
        if (mode.equals(EvalMode.ANSI()) || (e.isCutShort() && mode.equals(EvalMode.LEGACY()))) {
          throw error(target, e);
        }
        return null;
      }
    }
  }

  private static final class Write extends StrictExpression {
    private static final long serialVersionUID = 1L;

    private final DataType source;

    Write(Expression leavesAsText, DataType source) {
      super(List.of(leavesAsText), source);
      this.source = source;
    }

    @Override
    protected Expression withChildren(List<Expression> replacements) {
      return new Write(replacements.get(0), source);
    }

    @Override
    public DataType dataType() {
      return DataTypes.StringType;
    }

    @Override
    public String prettyName() {
      return "write_list";
    }

    @Override
    public Object compute(Object value, Object unused) {
      return UTF8String.fromString(
          TextWriter.write(new GenericInternalRow(new Object[] {value}), source));
    }
  }
}
