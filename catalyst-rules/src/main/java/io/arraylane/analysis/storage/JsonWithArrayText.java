package io.arraylane.analysis.storage;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.arraylane.interop.Errors;
import io.arraylane.type.FixedArrayType;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JSONOptionsInRead;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.json.JsonDataSource;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Spark's JSON reader, with {@link TextCells} for a string that stands where an array should. */
final class JsonWithArrayText extends JsonFileFormat {
  private static final long serialVersionUID = 1L;

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    SQLConf conf = session.sessionState().conf();
    JSONOptions json =
        new JSONOptionsInRead(
            options, conf.sessionLocalTimeZone(), conf.columnNameOfCorruptRecord());
    String corrupt = json.columnNameOfCorruptRecord();
    TextCells.checkCorruptColumn(dataSchema, requiredSchema, corrupt);
    return new Reader(
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(new SerializableConfiguration(hadoop)),
        json,
        requiredSchema,
        filters,
        TextCells.expectsBadRows(options, dataSchema, corrupt));
  }

  private record Reader(
      Broadcast<SerializableConfiguration> hadoop,
      JSONOptions json,
      StructType required,
      Seq<Filter> filters,
      boolean expectsBadRows)
      implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {

    @Override
    public Iterator<InternalRow> apply(PartitionedFile file) {
      TextCells cells = new TextCells(expectsBadRows);
      StructType inFile =
          TextCells.withoutCorruptColumn(required, json.columnNameOfCorruptRecord());
      JacksonParser parser =
          new JacksonParser(inFile, json, true, filters) {
            @Override
            public Function1<JsonParser, Object> makeConverter(DataType type) {
              Function1<JsonParser, Object> sparks = super.makeConverter(type);
              return type instanceof FixedArrayType
                  ? orFromText(sparks, cells.converter(type))
                  : sparks;
            }
          };
      return cells.unlessRefused(
          JsonDataSource.apply(json).readFile(hadoop.value().value(), file, parser, required));
    }

    private static Function1<JsonParser, Object> orFromText(
        Function1<JsonParser, Object> sparks, Function<String, Object> fromText) {
      return tokens -> {
        try {
          if (tokens.currentToken() == JsonToken.FIELD_NAME) {
            tokens.nextToken();
          }
          return tokens.currentToken() == JsonToken.VALUE_STRING && tokens.getTextLength() > 0
              ? fromText.apply(tokens.getText())
              : sparks.apply(tokens);
        } catch (IOException e) {
          // Spark's parser tells a malformed record by the class of Jackson's exception.
          throw Errors.rethrow(e);
        }
      };
    }
  }
}
