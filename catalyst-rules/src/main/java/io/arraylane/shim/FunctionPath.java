package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import scala.collection.immutable.Seq;

/**
 * The schemas in which Spark seeks a persistent function, each as its catalog and namespace. By
 * reflection, since the catalog manager is a class before Spark 4.2 and an interface since.
 */
public final class FunctionPath {
  private static final String SEARCH_PATH = "resolutionPathEntriesForAnalysis";

  private final Object manager;

  public FunctionPath(SparkSession session) {
    manager = session.sessionState().catalogManager();
  }

  /** The schema of the last USE. */
  public List<String> current() {
    String catalog = ((CatalogPlugin) Members.call(manager, "currentCatalog")).name();
    String[] namespace = (String[]) Members.call(manager, "currentNamespace");
    return Stream.concat(Stream.of(catalog), Arrays.stream(namespace)).toList();
  }

  /** For the query, view or function that is being analysed, in order. */
  @SuppressWarnings("unchecked")
  public List<List<String>> searched() {
    AnalysisContext context = AnalysisContext.get();
    Seq<String> ofView = context.catalogAndNamespace();
    if (!Members.has(manager.getClass(), SEARCH_PATH)) {
      return List.of(ofView.isEmpty() ? current() : Scala.list(ofView));
    }
    Object path =
        Members.call(manager, SEARCH_PATH, Members.call(context, "resolutionPathEntries"), ofView);
    return Scala.list((Seq<Seq<String>>) path).stream()
        .map(Scala::list)
        .filter(schema -> !schema.get(0).equalsIgnoreCase("system"))
        .toList();
  }

  /** Asks the schema's catalog, which may throw. */
  public boolean holds(List<String> schema, String function) {
    String[] namespace = schema.subList(1, schema.size()).toArray(String[]::new);
    return Members.call(manager, "catalog", schema.get(0)) instanceof FunctionCatalog catalog
        && catalog.functionExists(Identifier.of(namespace, function));
  }
}
