package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFilters;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import scala.collection.immutable.Seq;

/**
 * A scan's filters, as Spark hands them to parquet-java. It ignores the legacy calendar, so it may
 * predict what Spark reads but must not choose rows.
 *
 * @param settings the arguments of {@link ParquetFilters} that come from the session
 */
public record PushedFilters(List<Filter> filters, List<Object> settings) implements Serializable {
  // From Spark 4.3 it also takes the schema of shredded variants.
  private static final boolean TAKES_VARIANTS =
      ParquetFilters.class.getConstructors()[0].getParameterCount() > 8;

  @SuppressWarnings("unchecked")
  public static PushedFilters of(FileFormat format, Seq<Filter> filters, SQLConf conf) {
    // Delta gives the columns their names in the files, or pushes nothing.
    Seq<Filter> pushed =
        DeltaLake.isFormat(format)
            ? (Seq<Filter>)
                Members.callPrivate(format, "prepareFiltersForRead", filters).orElse(filters)
            : filters;
    return new PushedFilters(
        conf.parquetFilterPushDown() ? Scala.list(pushed) : List.of(),
        List.of(
            conf.parquetFilterPushDownDate(),
            conf.parquetFilterPushDownTimestamp(),
            conf.parquetFilterPushDownDecimal(),
            conf.parquetFilterPushDownStringPredicate(),
            conf.parquetFilterPushDownInFilterThreshold(),
            conf.caseSensitiveAnalysis()));
  }

  /** Nothing if none of the filters applies to a file with this schema. */
  public Optional<FilterPredicate> predicateFor(MessageType schema) {
    if (filters.isEmpty()) {
      return Optional.empty();
    }
    List<Object> arguments = new ArrayList<>(List.of(schema));
    arguments.addAll(settings);
    arguments.add(DataSourceUtils.datetimeRebaseSpec(key -> null, "CORRECTED"));
    if (TAKES_VARIANTS) {
      arguments.add(Scala.none());
    }
    ParquetFilters converter =
        (ParquetFilters) Members.create(this, ParquetFilters.class.getName(), arguments.toArray());
    return filters.stream()
        .flatMap(filter -> Scala.optional(converter.createFilter(filter)).stream())
        .reduce(FilterApi::and);
  }
}
