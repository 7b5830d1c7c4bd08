package io.arraylane.vectorindex.build;

import io.arraylane.interop.CommandNode;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.plan.IndexStatement;
import io.arraylane.plan.IndexStatement.Action;
import io.arraylane.plan.IndexStatement.Request;
import io.arraylane.vectorindex.format.IndexCatalog;
import io.arraylane.vectorindex.format.IndexCleanup;
import io.arraylane.vectorindex.format.IndexMetric;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.RecentListings;
import io.arraylane.vectorindex.table.NamedTable;
import io.arraylane.vectorindex.table.TableSplit;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Runs CREATE, REFRESH, DROP or SHOW. */
public final class IndexCommand extends CommandNode {
  private static final long serialVersionUID = 1L;

  private static final StructType SHOWN =
      new StructType()
          .add("name", DataTypes.StringType, false)
          .add("column", DataTypes.StringType)
          .add("metric", DataTypes.StringType)
          .add("indexed_files", DataTypes.LongType, false)
          .add("unindexed_files", DataTypes.LongType)
          .add("bytes", DataTypes.LongType, false);

  // It is a part of file names, on file systems that ignore case too.
  private static final Pattern NAME = Pattern.compile("[a-z0-9_]{1,100}");

  private static final int ATTEMPTS = 5;

  private final Request request;
  private final Seq<Attribute> output;

  /** Public for Spark, which copies a node through its constructor. */
  public IndexCommand(Request request, Seq<Attribute> output) {
    super(request, output);
    this.request = request;
    this.output = output;
  }

  public static LogicalPlan of(Request request) {
    return new IndexCommand(
        request,
        request.action() == Action.SHOW
            ? Scala.seq(Scala.list(DataTypeUtils.toAttributes(SHOWN)))
            : Scala.seqOf());
  }

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return plan instanceof IndexStatement statement ? of(statement.request) : plan;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  protected void execute(SparkSession session) {
    if (request.action() == Action.SHOW) {
      return;
    }
    String name = request.index().toLowerCase(Locale.ROOT);
    if (!NAME.matcher(name).matches()) {
      throw Errors.atRuntime(
          "A vector index's name has up to 100 letters from a to z, digits and underscores, unlike '%s'"
              .formatted(request.index()));
    }
    IndexMetric metric = metric();
    for (int attempt = 1; ; attempt++) {
      NamedTable table = NamedTable.resolve(session, request.table());
      try {
        if (change(table, name, metric)) {
          return;
        }
      } catch (IOException e) {
        throw Errors.rethrow(e);
      } finally {
        RecentListings.forget(table.table().folder());
      }
      if (attempt == ATTEMPTS) {
        throw Errors.atRuntime(
            "Other statements changed the vector index %s during each of %d attempts at this one"
                .formatted(name, ATTEMPTS));
      }
    }
  }

  /** False if another statement changed the index first. */
  private boolean change(NamedTable table, String name, IndexMetric metric) throws IOException {
    IndexCatalog catalog = new IndexCatalog(table.table().folder());
    boolean exists = catalog.names().contains(name);
    if (!request.isLenient() && exists == (request.action() == Action.CREATE)) {
      throw Errors.atRuntime(
          "%s %s vector index named %s"
              .formatted(table.name(), exists ? "already has a" : "has no", name));
    } else if (request.action() == Action.DROP) {
      IndexCleanup.drop(name, catalog);
      return true;
    } else if (request.action() == Action.REFRESH) {
      return refresh(table, catalog, name);
    }
    return exists
        || new IndexBuild(table, catalog, name, table.column(request.column()), metric).create();
  }

  private IndexMetric metric() {
    for (String option : request.options().keySet()) {
      if (!option.equals("metric") && !option.equals("scoring_metric")) {
        throw Errors.atRuntime(
            "A vector index has no option '%s'. Its only option is 'metric', and each query gives its own recall"
                .formatted(option));
      }
    }
    if (request.options().size() > 1) {
      throw Errors.atRuntime("A vector index takes 'metric' or 'scoring_metric', but not both");
    }
    return IndexMetric.named(request.options().values().stream().findAny().orElse("cosine"));
  }

  private static boolean refresh(NamedTable table, IndexCatalog catalog, String name)
      throws IOException {
    IndexCatalog.Found found = catalog.find(name);
    if (found instanceof IndexCatalog.Unusable unusable) {
      throw cannotRefresh(name, unusable.reason());
    }
    Manifest old = ((IndexCatalog.Usable) found).manifest();
    Attribute column =
        table
            .columnOf(old.subject())
            .orElseThrow(
                () ->
                    cannotRefresh(
                        name,
                        "its column %s, or the whole table, has been dropped"
                            .formatted(old.subject().columnName())));
    return new IndexBuild(table, catalog, name, table.column(column.name()), old.subject().metric())
        .refresh(old);
  }

  private static RuntimeException cannotRefresh(String name, String reason) {
    return Errors.atRuntime(
        "The vector index %s cannot be refreshed, as %s. Drop it, and create it again"
            .formatted(name, reason));
  }

  @Override
  protected List<Row> rows(SparkSession session) {
    if (request.action() != Action.SHOW) {
      return List.of();
    }
    NamedTable table = NamedTable.resolve(session, request.table());
    try {
      IndexCatalog catalog = new IndexCatalog(table.table().folder());
      return catalog.names().stream().map(name -> describe(table, catalog, name)).toList();
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  /** An index that no query can use covers no file, and has NULL for what is not known. */
  private static Row describe(NamedTable table, IndexCatalog catalog, String name) {
    if (!(catalog.find(name) instanceof IndexCatalog.Usable usable)) {
      return RowFactory.create(name, null, null, 0L, null, catalog.bytes(name));
    }
    Manifest manifest = usable.manifest();
    String metric = manifest.subject().metric().toString();
    Optional<Attribute> column = table.columnOf(manifest.subject());
    if (column.isEmpty()) {
      return RowFactory.create(name, null, metric, 0L, null, catalog.bytes(name));
    }
    Map<Boolean, Long> files =
        table.scan(column.get()).splits().stream()
            .map(TableSplit::file)
            .distinct()
            .collect(
                Collectors.partitioningBy(manifest.numbers()::containsKey, Collectors.counting()));
    return RowFactory.create(
        name, column.get().name(), metric, files.get(true), files.get(false), catalog.bytes(name));
  }
}
