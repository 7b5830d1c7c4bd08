package io.arraylane.analysis.registry;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.shim.FunctionPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunctionName;
import org.apache.spark.sql.catalyst.analysis.UnresolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.plans.logical.DescribeFunction;
import org.apache.spark.sql.catalyst.plans.logical.DropFunction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RefreshFunction;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/**
 * Spark takes our functions for built-in ones, which hide those in a catalog. Where the user has a
 * persistent function of one of our names, this spells that function's name in full.
 */
final class PreferPersistentFunctions {
  private static final TreeNodeTag<Boolean> SOUGHT = new TreeNodeTag<>("arraylane.sought");

  private final FunctionRegistry registry;
  private final FunctionPath path;
  private final Map<String, Optional<List<String>>> schemas = new HashMap<>();

  private PreferPersistentFunctions(SparkSession session) {
    registry = session.sessionState().functionRegistry();
    path = new FunctionPath(session);
  }

  static LogicalPlan rewrite(LogicalPlan plan, SparkSession session) {
    PreferPersistentFunctions rule = new PreferPersistentFunctions(session);
    if (plan instanceof DropFunction || plan instanceof RefreshFunction) {
      return plan.mapChildren(
          name -> rule.qualifyTarget(name, any -> Optional.of(rule.path.current())));
    } else if (plan instanceof DescribeFunction) {
      return plan.mapChildren(name -> rule.qualifyTarget(name, rule::schemaThatHolds));
    }
    return plan.containsPattern(TreePattern.UNRESOLVED_FUNCTION())
        ? plan.resolveExpressions(Scala.total(rule::qualifyCall))
        : plan;
  }

  /** The full name of the user's persistent function of this name, if there is one. */
  static Optional<Seq<String>> fullName(String name, SparkSession session) {
    return new PreferPersistentFunctions(session)
        .schemaThatHolds(name)
        .map(schema -> Scala.seq(Stream.concat(schema.stream(), Stream.of(name)).toList()));
  }

  /** A call of that function, for a session in which this rule does not run. */
  static Optional<Expression> call(String name, Seq<Expression> arguments, SparkSession session) {
    if (arguments.exists(LambdaFunction.class::isInstance)) {
      return Optional.empty();
    }
    Expression call = Singletons.unresolvedCall(name, arguments);
    return Optional.of(new PreferPersistentFunctions(session).qualifyCall(call))
        .filter(qualified -> !qualified.equals(call));
  }

  private Expression qualifyCall(Expression node) {
    if (!(node instanceof UnresolvedFunction call) || node.getTagValue(SOUGHT).isDefined()) {
      return node;
    }
    // A call stays unresolved for several passes, and each look-up may be a request to a server.
    node.setTagValue(SOUGHT, true);
    return qualify(node, call.nameParts(), this::schemaThatHolds);
  }

  private LogicalPlan qualifyTarget(
      LogicalPlan target, Function<String, Optional<List<String>>> schemaOf) {
    if (target instanceof UnresolvedFunctionName name) {
      return qualify(target, name.multipartIdentifier(), schemaOf);
    }
    return target instanceof UnresolvedIdentifier name
        ? qualify(target, name.nameParts(), schemaOf)
        : target;
  }

  private <N extends TreeNode<N>> N qualify(
      N node, Seq<String> name, Function<String, Optional<List<String>>> schemaOf) {
    if (name.size() != 1 || !CatalogueFunction.answersTo(name.head(), registry)) {
      return node;
    }
    return schemaOf
        .apply(name.head())
        .map(schema -> Scala.seq(Stream.concat(schema.stream(), Stream.of(name.head())).toList()))
        .map(full -> Trees.mapFields(node, Seq.class, field -> field.equals(name) ? full : field))
        .orElse(node);
  }

  private Optional<List<String>> schemaThatHolds(String function) {
    return schemas.computeIfAbsent(
        function,
        name -> path.searched().stream().filter(schema -> holds(schema, name)).findFirst());
  }

  /**
   * Our functions need no catalog, so one that is down or closed to this user must not stop them.
   */
  private boolean holds(List<String> schema, String function) {
    try {
      return path.holds(schema, function);
    } catch (Exception e) {
      if (!(e instanceof NoSuchNamespaceException)) {
        LoggerFactory.getLogger(PreferPersistentFunctions.class)
            .warn(
                "Could not ask {} for a function {}, so Arraylane's runs: {}",
                String.join(".", schema),
                function,
                e.toString());
      }
      return false;
    }
  }
}
