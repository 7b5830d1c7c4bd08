package io.arraylane.analysis.registry;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.KMeans;
import io.arraylane.shim.Registries;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** {@code SELECT * FROM kmeans(TABLE(t), 'v', 100)}: our one table function. */
public final class KMeansFunction {
  public static final String NAME = "kmeans";
  public static final int DEFAULT_ITERATIONS = 20;

  private static final List<String> PARAMETERS =
      List.of("input", "vector", "k", "metric", "iterations", "seed");
  private static final int REQUIRED = 3;

  private KMeansFunction() {}

  /** Leaves alone a function of the user's. */
  static void register(TableFunctionRegistry registry) {
    FunctionIdentifier key = Registries.builtIn(NAME);
    if (!registry.functionExists(key)) {
      String usage =
          "_FUNC_(TABLE(t), column, k[, metric, iterations, seed]) - Returns the cluster, centroid and size of each of k clusters of a vector column. The metric is 'l2' or 'cosine'.";
      registry.registerFunction(
          key,
          new ExpressionInfo(
              KMeansFunction.class.getName(),
              null,
              NAME,
              usage,
              "",
              "",
              "",
              "table_funcs",
              "",
              "",
              "built-in"),
          KMeansFunction::build);
    }
  }

  private static LogicalPlan build(Seq<Expression> written) {
    Map<String, Expression> arguments = byName(Scala.list(written));
    if (!(arguments.get("input") instanceof FunctionTableSubqueryArgumentExpression table)
        || table.hasRepartitioning()
        || !table.children().isEmpty()) {
      throw Errors.atAnalysis(
          NAME,
          "the first argument must be TABLE(name) or TABLE(query), with no partitioning and no outer column");
    }
    return over(
        table.plan(),
        text(arguments, "vector", null),
        number(arguments, "k", 0),
        text(arguments, "metric", "l2"),
        number(arguments, "iterations", DEFAULT_ITERATIONS),
        number(arguments, "seed", 0));
  }

  /** The clusters of a column of a resolved plan. */
  public static LogicalPlan over(
      LogicalPlan input, String vector, long k, String metric, long iterations, long seed) {
    if (k < 1 || k > Integer.MAX_VALUE || iterations < 1 || iterations > Integer.MAX_VALUE) {
      throw Errors.atAnalysis(
          NAME,
          "k and iterations must be positive integers, but are %d and %d".formatted(k, iterations));
    } else if (!metric.equalsIgnoreCase("l2") && !metric.equalsIgnoreCase("cosine")) {
      throw Errors.atAnalysis(
          NAME, "the metric must be 'l2' or 'cosine', but is '%s'".formatted(metric));
    } else if (input.isStreaming()) {
      throw Errors.atAnalysis(
          NAME, "the input cannot be a stream; cluster each batch in foreachBatch");
    }
    Expression column =
        (Expression)
            Scala.optional(input.resolveQuoted(vector, SQLConf.get().resolver()))
                .orElseThrow(
                    () ->
                        Errors.atAnalysis(
                            NAME,
                            "there is no column %s among %s"
                                .formatted(vector, List.of(input.schema().fieldNames()))));
    if (!(column.dataType() instanceof ArrayType list
        && list.elementType() instanceof NumericType)) {
      throw Errors.atAnalysis(
          NAME,
          "%s must be an array of numbers, but is %s"
              .formatted(vector, column.dataType().simpleString()));
    }
    DataType element =
        list.elementType() instanceof FloatType ? DataTypes.FloatType : DataTypes.DoubleType;
    StructType columns =
        new StructType()
            .add("cluster", DataTypes.IntegerType, false)
            .add("centroid", new ArrayType(element, false), false)
            .add("size", DataTypes.LongType, false);
    Alias embedding = Trees.alias(Trees.unaliased(column), "embedding");
    List<Attribute> found =
        Arrays.stream(columns.fields()).<Attribute>map(DataTypeUtils::toAttribute).toList();
    KMeans clusters =
        new KMeans(
            new KMeans.Options((int) k, metric.equalsIgnoreCase("cosine"), (int) iterations, seed),
            embedding.toAttribute(),
            Scala.seq(found),
            new Project(Trees.named(List.of(embedding)), input));
    // Spark gives new ids to a projection's aliases where a plan is used twice, but not to ours.
    return Trees.mapColumns(clusters, (i, each) -> Trees.alias(each, each.name()));
  }

  private static Map<String, Expression> byName(List<Expression> written) {
    Map<String, Expression> arguments = new HashMap<>();
    for (int at = 0; at < written.size(); at++) {
      NamedArgumentExpression named =
          written.get(at) instanceof NamedArgumentExpression each ? each : null;
      String name =
          named != null
              ? named.key().toLowerCase(Locale.ROOT)
              : at < PARAMETERS.size() ? PARAMETERS.get(at) : "";
      if (!PARAMETERS.contains(name)
          || arguments.put(name, named == null ? written.get(at) : named.value()) != null) {
        throw Errors.atAnalysis(NAME, "it takes " + PARAMETERS + ", each at most once");
      }
    }
    if (!arguments.keySet().containsAll(PARAMETERS.subList(0, REQUIRED))) {
      throw Errors.atAnalysis(NAME, "write kmeans(TABLE(t), 'column', k)");
    }
    return arguments;
  }

  private static String text(Map<String, Expression> arguments, String name, String otherwise) {
    return arguments.containsKey(name)
        ? constant(arguments.get(name), name, StringType.class, "string").toString()
        : otherwise;
  }

  private static long number(Map<String, Expression> arguments, String name, long otherwise) {
    return arguments.containsKey(name)
        ? ((Number) constant(arguments.get(name), name, IntegralType.class, "integer")).longValue()
        : otherwise;
  }

  private static Object constant(Expression argument, String name, Class<?> type, String kind) {
    Object value =
        argument.foldable() && type.isInstance(argument.dataType()) ? argument.eval(null) : null;
    if (value == null) {
      throw Errors.atAnalysis(NAME, "%s must be a constant %s".formatted(name, kind));
    }
    return value;
  }
}
