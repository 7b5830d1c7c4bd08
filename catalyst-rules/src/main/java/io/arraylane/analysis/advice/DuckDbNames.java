package io.arraylane.analysis.advice;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Trees;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** Adds what to write instead to Spark's error for an unknown function that is one of DuckDB's. */
public final class DuckDbNames {
  /** A call in DuckDB, and the same here. */
  record Spelling(String theirs, String ours) {}

  /** By name. The lists are a and b, e is an element, and mask is a list of booleans. */
  static final Map<String, Spelling> SPELLINGS = new TreeMap<>();

  static {
    add("list_concat list_cat array_concat array_cat", "a, b", "concat(a, b)");
    add("list_append array_push_back", "a, e", "array_append(a, e)");
    add("list_prepend", "e, a", "array_prepend(a, e)");
    add("array_push_front", "a, e", "array_prepend(a, e)");
    add("array_pop_back", "a", "list_slice(a, 1, -2)");
    add("array_pop_front", "a", "list_slice(a, 2, -1)");
    add("list_resize array_resize", "a, 8", "list_select(a, sequence(1, 8))");
    add("list_contains list_has array_has", "a, e", "array_contains(a, e)");
    add("list_has_any array_has_any", "a, b", "arrays_overlap(a, b)");
    add("list_has_all array_has_all", "a, b", "forall(b, x -> array_contains(a, x))");
    add("list_position list_indexof array_indexof", "a, e", "nullif(array_position(a, e), 0)");
    add("list_distinct", "a", "array_distinct(array_compact(a))");
    add("list_unique array_unique", "a", "size(array_distinct(array_compact(a)))");
    add("list_intersect", "a, b", "array_intersect(a, b)");
    add("list_sort", "a", "array_sort(a)");
    add("list_reverse_sort array_reverse_sort", "a", "sort_array(a, false)");
    add("list_reverse array_reverse", "a", "reverse(a)");
    add("list_zip array_zip", "a, b", "arrays_zip(a, b)");
    add("list_element array_extract", "a, 2", "list_extract(a, 2)");
    add("list_first", "a", "list_extract(a, 1)");
    add("list_last", "a", "list_extract(a, -1)");
    add("list_any_value", "a", "list_extract(array_compact(a), 1)");
    add("list_count", "a", "size(array_compact(a))");
    add("list_bool_and", "mask", "list_min(mask)");
    add("list_bool_or", "mask", "list_max(mask)");
    add("list_product", "a", "list_reduce(array_compact(a), (x, y) -> x * y, 1D)");
    add("list_bit_and", "a", "list_reduce(array_compact(a), (x, y) -> x & y)");
    add("list_bit_or", "a", "list_reduce(array_compact(a), (x, y) -> x | y)");
    add("list_bit_xor", "a", "list_reduce(array_compact(a), (x, y) -> x ^ y)");
    add("list_aggregate list_aggr array_aggregate array_aggr", "a, 'max'", "list_max(a)");
    add("list_apply array_apply array_transform", "a, lambda x: -x", "list_transform(a, x -> -x)");
    add("array_filter", "a, lambda x: x > 2", "list_filter(a, x -> x > 2)");
    add("array_reduce", "a, lambda x, y: x + y", "list_reduce(a, (x, y) -> x + y)");
    add("list_where array_where", "a, mask", "list_filter(a, (x, i) -> mask[i])");
    add("array_slice", "a, 2, 3", "list_slice(a, 2, 3)");
    add("array_select", "a, b", "list_select(a, b)");
    add("array_grade_up grade_up", "a", "list_grade_up(a)");
    add("list_pack", "1, 2", "list_value(1, 2)");
    add("array_to_string", "a, '-'", "array_join(a, '-')");
    add("list_string_agg", "a", "array_join(a, ',')");
    add("array_to_json", "a", "to_json(a)");
    add("list", "e", "array_agg(e)");
    add("unnest", "a", "explode(a)");
  }

  private DuckDbNames() {}

  private static void add(String names, String arguments, String ours) {
    for (String name : names.split(" ", -1)) {
      SPELLINGS.put(name, new Spelling(name + "(" + arguments + ")", ours));
    }
  }

  /**
   * Call just before Spark checks that each function exists. If the plan has one of these names,
   * this runs that check early. So Spark alone decides what is an error, and finds a user's own
   * function of the name.
   */
  public static void explain(LogicalPlan plan, SparkSession session) {
    if (!callsAny(plan)) {
      return;
    }
    try {
      session.sessionState().analyzer().LookupFunctions().apply(plan);
    } catch (Exception e) {
      if (e instanceof AnalysisException error
          && "UNRESOLVED_ROUTINE".equals(error.getCondition())) {
        Spelling spelling = find(error.getMessageParameters().get("routineName").replace("`", ""));
        if (spelling != null) {
          throw Errors.withAdvice(
              error, "For DuckDB's %s, write %s.".formatted(spelling.theirs(), spelling.ours()));
        }
      }
      throw e;
    }
  }

  private static boolean callsAny(LogicalPlan node) {
    return !node.analyzed()
        && node.containsPattern(TreePattern.UNRESOLVED_FUNCTION())
        && (node.children().exists(child -> callsAny(child))
            || node.expressions()
                .exists(
                    root ->
                        Trees.any(
                            root,
                            each ->
                                each instanceof UnresolvedFunction call
                                    && find(call.nameParts().mkString(".")) != null)));
  }

  private static Spelling find(String name) {
    return SPELLINGS.get(name.toLowerCase(Locale.ROOT));
  }
}
