package io.arraylane.analysis.storage;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.DescribeColumn;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.command.DescribeColumnCommand;
import org.apache.spark.sql.execution.command.DescribeTableCommand;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import scala.Tuple2;

/** Makes DESCRIBE show the types that were declared, where the catalog holds plain lists. */
public final class DescribeSizes {
  private DescribeSizes() {}

  public static LogicalPlan rewrite(LogicalPlan plan, SessionCatalog catalog) {
    if (plan instanceof DescribeTableCommand describe) {
      return withTypes(plan, columns(describe.table(), catalog), StructField::name);
    } else if (plan instanceof DescribeRelation describe
        && describe.relation() instanceof ResolvedTable table) {
      return withTypes(plan, Destination.of(table.table()).columns(), StructField::name);
    } else if (plan instanceof DescribeColumnCommand describe) {
      return withType(plan, columns(describe.table(), catalog), describe.colNameParts().last());
    } else if (plan instanceof DescribeColumn describe
        && describe.relation() instanceof ResolvedTable table
        && describe.column() instanceof Attribute column) {
      return withType(plan, Destination.of(table.table()).columns(), column.name());
    }
    return plan;
  }

  private static List<StructField> columns(TableIdentifier table, SessionCatalog catalog) {
    CatalogTable described = catalog.getTempViewOrPermanentTableMetadata(table);
    if (!catalog.isTempView(table)) {
      return Destination.of(described).columns();
    }
    // A temporary view has its declared sizes in its types. Its keys may be those of a file.
    return Arrays.stream(described.schema().fields())
        .map(field -> Nesting.withType(field, StoredSizes.textType(field).orElse(field.dataType())))
        .toList();
  }

  private static LogicalPlan withType(LogicalPlan describe, List<StructField> all, String name) {
    return withTypes(describe, Destination.named(all, name).stream().toList(), one -> "data_type");
  }

  /** The first column of the output labels a row, and the second holds its type. */
  private static LogicalPlan withTypes(
      LogicalPlan describe, List<StructField> columns, Function<StructField, String> label) {
    Attribute labels = describe.output().head();
    Attribute types = describe.output().apply(1);
    List<Tuple2<Expression, Expression>> branches = new ArrayList<>();
    for (StructField field : columns) {
      DataType declared =
          Sizes.copy(
              field.dataType(),
              Scala.optional(CharVarcharUtils.getRawType(field.metadata()))
                  .orElse(field.dataType()));
      if (Sizes.any(declared)) {
        branches.add(
            new Tuple2<>(
                new EqualTo(labels, text(label.apply(field))), text(Sizes.describe(declared))));
      }
    }
    return branches.isEmpty()
        ? describe
        : Trees.mapColumns(
            describe,
            (i, column) ->
                i == 1
                    ? Trees.alias(
                        new CaseWhen(Scala.seq(branches), Option.apply(types)), Trees.field(column))
                    : column);
  }

  private static Expression text(String value) {
    return Literal.create(value, DataTypes.StringType);
  }
}
