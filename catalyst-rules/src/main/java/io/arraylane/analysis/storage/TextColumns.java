package io.arraylane.analysis.storage;

import io.arraylane.interop.Trees;
import io.arraylane.type.stored.StoredSizes;
import io.arraylane.type.text.ListText;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;

/** Reads the arrays that a relation holds as text. */
final class TextColumns {
  private TextColumns() {}

  /** A changed copy, or nothing if the relation has no such columns. */
  static Optional<LogicalPlan> read(LogicalPlan relation) {
    List<Attribute> stored = Trees.output(relation);
    if (stored.stream().noneMatch(column -> textType(column).isPresent())) {
      return Optional.empty();
    }
    return Optional.of(
        Trees.mapColumns(
            Trees.mapExpressions(
                relation,
                each -> each instanceof Attribute column ? withoutTextType(column) : each),
            (i, column) ->
                textType(stored.get(i))
                    .<Expression>map(
                        type -> Trees.alias(ListText.read(column, type), Trees.field(column)))
                    .orElse(column)));
  }

  private static Optional<DataType> textType(Attribute column) {
    return StoredSizes.textType(Trees.field(column));
  }

  private static Attribute withoutTextType(Attribute column) {
    return column.withMetadata(
        new MetadataBuilder()
            .withMetadata(column.metadata())
            .remove(StoredSizes.TEXT_TYPE)
            .build());
  }
}
