package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.KnownSizes;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.cast.SizeCheck;
import io.arraylane.function.cast.TextCasts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Trees;
import io.arraylane.shim.DeltaLake;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.SizeProperties;
import io.arraylane.type.stored.StoredSizes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What a write goes into.
 *
 * @param label how errors name it
 * @param columns its columns, under their declared types
 */
record Destination(String label, List<StructField> columns) {
  static Destination of(CatalogTable table) {
    return new Destination(
        "table " + table.identifier().quotedString(),
        retyped(table.schema(), StoredSizes::declared));
  }

  static Destination of(Table table) {
    return new Destination(
        "table " + table.name(),
        retyped(
            CatalogV2Util.v2ColumnsToStructType(table.columns()),
            new SizeProperties(table.properties())::restore));
  }

  static Destination of(DeltaLake.Target table) {
    return new Destination("table " + table.name(), retyped(table.schema(), StoredSizes::restore));
  }

  Destination withAdvice(String advice) {
    return new Destination("%s (%s)".formatted(label, advice), columns);
  }

  boolean hasSizes() {
    return columns.stream().anyMatch(column -> Sizes.any(column.dataType()));
  }

  /** The query, with a check on each column that has the name of one with a size. */
  LogicalPlan check(LogicalPlan query) {
    return check(query, Trees.output(query).stream().map(Attribute::name).toList());
  }

  /** The same, where the query's columns are written under {@code names}. */
  LogicalPlan check(LogicalPlan query, List<String> names) {
    if (!hasSizes()) {
      return query;
    }
    // Delta itself fills in the columns that a write leaves out.
    columns.stream()
        .filter(column -> names.stream().noneMatch(column.name()::equalsIgnoreCase))
        .forEach(DeclareColumns::checkDefault);
    List<List<DataType>> known = KnownSizes.extremes(query);
    return Trees.mapColumns(
        query,
        (i, column) ->
            named(columns, names.get(i))
                .map(
                    target ->
                        check(column, known.stream().map(types -> types.get(i)).toList(), target))
                .orElse(column));
  }

  /** A value that is assigned to the column of that name, with a check if it needs one. */
  Expression check(String name, Expression value) {
    return named(columns, name)
        .map(target -> withSizesByName(target.dataType(), value.dataType()))
        .filter(Sizes::any)
        .<Expression>map(declared -> SizeCheck.of(subject(name), value, declared))
        .orElse(value);
  }

  private String subject(String column) {
    return "column %s of %s".formatted(QuotingUtils.quoteIdentifier(column), label);
  }

  private Expression check(Attribute column, List<DataType> known, StructField target) {
    Expression value =
        column.dataType() instanceof StringType && Sizes.any(target.dataType())
            ? TextCasts.read(column, target.dataType())
            : column;
    DataType declared = withSizesByName(target.dataType(), value.dataType());
    if (!Sizes.any(declared)) {
      return column;
    }
    known.forEach(found -> requireSizes(declared, found, target.name()));
    return Trees.alias(SizeCheck.of(subject(target.name()), value, declared), Trees.field(column));
  }

  private void requireSizes(DataType declared, DataType known, String column) {
    if (declared instanceof FixedArrayType expected
        && known instanceof FixedArrayType found
        && expected.size() != found.size()) {
      throw Errors.atAnalysis(
          column, subject(column) + ": " + SizeErrors.isNot(expected.size(), found.size()));
    } else if (Nesting.alike(declared, known)) {
      List<DataType> parts = Nesting.parts(declared);
      for (int i = 0; i < parts.size(); i++) {
        requireSizes(parts.get(i), Nesting.parts(known).get(i), column);
      }
    }
  }

  /**
   * {@code type} with the sizes of {@code declared} and no others. Delta takes structs whose fields
   * are in another order, or missing, or new.
   */
  static DataType withSizesByName(DataType declared, DataType type) {
    if (declared instanceof StructType target && type instanceof StructType struct) {
      return Nesting.mapParts(
          struct,
          (i, part) ->
              named(List.of(target.fields()), struct.fields()[i].name())
                  .map(field -> withSizesByName(field.dataType(), part))
                  .orElseGet(() -> Sizes.erase(part)));
    } else if (!Nesting.alike(declared, type)) {
      return Sizes.erase(type);
    }
    DataType inside =
        Nesting.mapParts(
            Sizes.eraseOuter(type),
            (i, part) -> withSizesByName(Nesting.parts(declared).get(i), part));
    return declared instanceof FixedArrayType fixed
        ? new FixedArrayType(((ArrayType) inside).elementType(), fixed.size())
        : inside;
  }

  /** Delta ignores case, whatever the session does. */
  static Optional<StructField> named(List<StructField> fields, String name) {
    return fields.stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .or(() -> fields.stream().filter(field -> field.name().equalsIgnoreCase(name)).findFirst());
  }

  private static List<StructField> retyped(
      StructType schema, Function<StructField, DataType> type) {
    return Arrays.stream(schema.fields())
        .map(field -> Nesting.withType(field, type.apply(field)))
        .toList();
  }
}
