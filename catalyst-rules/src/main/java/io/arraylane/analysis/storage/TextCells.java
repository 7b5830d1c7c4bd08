package io.arraylane.analysis.storage;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Errors;
import io.arraylane.type.text.ListText;
import io.arraylane.type.text.MalformedText;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.Iterator;

/**
 * Turns the text cells of one file into arrays, inside Spark's parser. A cell that is malformed, or
 * of a wrong size, throws there, and Spark then does what the reader's {@code mode} says.
 *
 * <p>Some faults are in the way that the file was saved, and spoil all of its rows. Spark's default
 * would make each a NULL without a word, so these stop the query unless the user has said what
 * becomes of bad rows.
 */
final class TextCells {
  private final boolean expectsBadRows;
  private String refusal;

  TextCells(boolean expectsBadRows) {
    this.expectsBadRows = expectsBadRows;
  }

  static boolean expectsBadRows(
      scala.collection.immutable.Map<String, String> options,
      StructType schema,
      String corruptColumn) {
    return options.keys().exists("mode"::equalsIgnoreCase)
        || schema.getFieldIndex(corruptColumn).isDefined();
  }

  /** The columns that the file itself holds. */
  static StructType withoutCorruptColumn(StructType schema, String corruptColumn) {
    return new StructType(
        Arrays.stream(schema.fields())
            .filter(field -> !field.name().equals(corruptColumn))
            .toArray(StructField[]::new));
  }

  /** The checks that Spark's own formats make before they read. */
  static void checkCorruptColumn(StructType all, StructType required, String corruptColumn) {
    ExprUtils.verifyColumnNameOfCorruptRecord(all, corruptColumn);
    if (List.of(required.fieldNames()).equals(List.of(corruptColumn))) {
      throw Errors.rethrow(
          QueryCompilationErrors.queryFromRawFilesIncludeCorruptRecordColumnError());
    }
  }

  Function<String, Object> converter(DataType type) {
    ListText.Parser parser = new ListText.Parser(type);
    Expression checked = SizeCheck.ofCast(new BoundReference(0, type, true), type, false);
    return text -> {
      try {
        return checked.eval(new GenericInternalRow(new Object[] {parser.parse(text)}));
      } catch (MalformedText e) {
        if (e.isCutShort()) {
          refuse(e.getMessage());
        }
        throw ListText.error(type, e);
      }
    };
  }

  /** Notes a fault of the whole file. Thrown at once, it would be caught by Spark's parser. */
  void refuse(String why) {
    if (!expectsBadRows && refusal == null) {
      refusal = why;
    }
  }

  Iterator<InternalRow> unlessRefused(Iterator<InternalRow> rows) {
    return rows.map(
        row -> {
          if (refusal != null) {
            throw Errors.atRuntime(refusal);
          }
          return row;
        });
  }
}
