package io.arraylane.analysis.storage;

import io.arraylane.interop.Scala;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.csv.CSVHeaderChecker;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.csv.CSVDataSource;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** Spark's CSV reader, with {@link TextCells} for the columns that hold arrays. */
final class CsvWithArrays extends CSVFileFormat {
  private static final long serialVersionUID = 1L;

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop) {
    SQLConf conf = session.sessionState().conf();
    CSVOptions csv =
        new CSVOptions(
            options,
            conf.csvColumnPruning(),
            conf.sessionLocalTimeZone(),
            conf.columnNameOfCorruptRecord());
    String corrupt = csv.columnNameOfCorruptRecord();
    TextCells.checkCorruptColumn(dataSchema, requiredSchema, corrupt);
    List<String> parsedBySpark =
        Arrays.stream(dataSchema.fields())
            .filter(field -> !field.name().equals(corrupt) && !Sizes.any(field.dataType()))
            .map(StructField::name)
            .toList();
    return new Reader(
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(new SerializableConfiguration(hadoop)),
        csv,
        dataSchema,
        new StructType(
            Arrays.stream(requiredSchema.fieldNames())
                .map(dataSchema::apply)
                .toArray(StructField[]::new)),
        Scala.seq(
            Scala.list(filters).stream()
                .filter(filter -> parsedBySpark.containsAll(List.of(filter.references())))
                .toList()),
        TextCells.expectsBadRows(options, dataSchema, corrupt));
  }

  private record Reader(
      Broadcast<SerializableConfiguration> hadoop,
      CSVOptions csv,
      StructType all,
      StructType required,
      Seq<Filter> filters,
      boolean expectsBadRows)
      implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {

    @Override
    public Iterator<InternalRow> apply(PartitionedFile file) {
      TextCells cells = new TextCells(expectsBadRows);
      Map<String, Function<String, Object>> arrays = new HashMap<>();
      for (StructField field : required.fields()) {
        if (Sizes.any(field.dataType())) {
          arrays.put(field.name(), cells.converter(field.dataType()));
        }
      }
      StructType header = inFile(csv.isColumnPruningEnabled(asText(required)) ? required : all);
      Iterator<InternalRow> rows =
          CSVDataSource.apply(csv)
              .readFile(
                  hadoop.value().value(),
                  file,
                  parser(cells, arrays),
                  new CSVHeaderChecker(
                      header, csv, "CSV file: " + file.urlEncodedPath(), file.start() == 0),
                  asText(required));
      return cells.unlessRefused(rows.map(row -> withDefaultsRead(row, arrays)));
    }

    private UnivocityParser parser(TextCells cells, Map<String, Function<String, Object>> arrays) {
      return new UnivocityParser(inFile(all), inFile(required), csv, filters) {
        private String line = "";

        /** Not called under the option multiLine. */
        @Override
        public Function1<String, Option<InternalRow>> parse() {
          return input -> {
            line = input;
            return super.parse().apply(input);
          };
        }

        @Override
        public Function1<String, Object> makeConverter(
            String name, DataType type, boolean nullable) {
          Function1<String, Object> sparks = super.makeConverter(name, type, nullable);
          Function<String, Object> array = arrays.get(name);
          if (array == null) {
            return sparks;
          }
          return cell -> {
            try {
              return cell == null || cell.equals(csv.nullValue())
                  ? sparks.apply(cell)
                  : array.apply(cell);
            } catch (SparkRuntimeException malformed) {
              if (cell != null && endsInOpenQuotes(line, cell)) {
                cells.refuse(
                    "an array in column %s goes on in the next line, as numpy wraps a long one. Set the reader's option multiLine to true"
                        .formatted(QuotingUtils.quoteIdentifier(name)));
              }
              throw malformed;
            }
          };
        }
      };
    }

    private boolean endsInOpenQuotes(String line, String cell) {
      return line.stripTrailing().endsWith(csv.quote() + cell.stripTrailing());
    }

    /** Spark fills a missing cell with its column's default, which the catalog holds as text. */
    private InternalRow withDefaultsRead(
        InternalRow row, Map<String, Function<String, Object>> arrays) {
      arrays.forEach(
          (name, array) -> {
            int ordinal = required.fieldIndex(name);
            if (row.get(ordinal, DataTypes.StringType) instanceof UTF8String text) {
              row.update(ordinal, array.apply(text.toString()));
            }
          });
      return row;
    }

    private StructType inFile(StructType schema) {
      return TextCells.withoutCorruptColumn(asText(schema), csv.columnNameOfCorruptRecord());
    }

    private static StructType asText(StructType schema) {
      return (StructType)
          Nesting.mapParts(schema, (i, type) -> Sizes.any(type) ? DataTypes.StringType : type);
    }
  }
}
