package io.arraylane.parser;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.execution.SparkSqlAstBuilder;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** Builds Spark's plans, and gives each type the sizes that were hidden from the grammar. */
final class SizedTypeBuilder extends SparkSqlAstBuilder {
  private final Map<Integer, List<SizeGroup>> byAnchor;

  SizedTypeBuilder(List<SizeGroup> groups) {
    byAnchor = groups.stream().collect(Collectors.groupingBy(SizeGroup::anchor));
  }

  /** Every type comes through here, whatever kinds of type this Spark's grammar has. */
  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <T> T typedVisit(ParseTree node) {
    Object built = super.typedVisit(node);
    return (T)
        (node instanceof SqlBaseParser.DataTypeContext context
            ? sized((DataType) built, context)
            : built);
  }

  @Override
  public Expression visitCast(SqlBaseParser.CastContext context) {
    return checked(super.visitCast(context), context, context.dataType());
  }

  @Override
  public Expression visitCastByColon(SqlBaseParser.CastByColonContext context) {
    return checked(super.visitCastByColon(context), context, context.dataType());
  }

  @Override
  public Expression visitFunctionCall(SqlBaseParser.FunctionCallContext context) {
    List<SqlBaseParser.NumberContext> numbers = NumberLists.split(context);
    if (numbers.isEmpty()) {
      return super.visitFunctionCall(context);
    }
    List<Expression> values = numbers.stream().map(each -> (Expression) visit(each)).toList();
    return ParserUtils.withOrigin(
        context,
        Scala.none(),
        () -> Singletons.unresolvedCall(context.functionName().getText(), Scala.seq(values)));
  }

  private DataType sized(DataType written, ParserRuleContext context) {
    DataType type = written;
    for (SizeGroup group : groupsOf(context)) {
      DataType element = group.isBracket() ? type : ((ArrayType) type).elementType();
      type =
          group.size() == null
              ? new ArrayType(element, true)
              : FixedArrayType.checked(element, group.size());
    }
    ParserRuleContext user = context.getParent();
    if (Sizes.any(type)
        && (user instanceof SqlBaseParser.AlterColumnActionContext
            || user.getParent() instanceof SqlBaseParser.HiveChangeColumnContext)) {
      throw Errors.atAnalysis(
          Sizes.describe(type),
          "ALTER COLUMN cannot set a size, as the stored rows would go unchecked. Add a column, or copy the table with a cast");
    }
    return type;
  }

  /** Here and not in the analyzer, which evaluates VALUES before any rule of ours runs. */
  private Expression checked(Expression built, ParserRuleContext context, ParserRuleContext type) {
    DataType written = typedVisit(type);
    if (!(built instanceof Cast cast) || (!Sizes.any(written) && groupsOf(type).isEmpty())) {
      return built;
    }
    // In making STRING of CHAR, Spark builds plain lists.
    Cast sized = Casts.like(cast, cast.child(), Sizes.copy(written, cast.dataType()));
    return ParserUtils.withOrigin(context, Scala.none(), () -> SizeCheck.ofCast(sized));
  }

  private List<SizeGroup> groupsOf(ParserRuleContext type) {
    return byAnchor.getOrDefault(type.stop.getStartIndex(), List.of());
  }
}
