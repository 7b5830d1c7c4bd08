package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.internal.VariableSubstitution;
import scala.Some;

/** Spark keeps how a sort key was written only in its origin, which analysis then loses. */
public final class SortOrigins {
  private static final Pattern NULLS_FIRST =
      Pattern.compile("(?is)NULLS(?:\\s|/\\*.*?\\*/|--[^\\n]*\\n)++FIRST\\z");

  private SortOrigins() {}

  /**
   * Whether the user wrote {@code NULLS FIRST} or {@code asc_nulls_first()}. The latter leaves no
   * trace in a DataFrame's window, or through Spark Connect, so our own Columns note it there.
   */
  public static boolean statesNullsFirst(SortOrder order) {
    Origin origin = order.origin();
    if (origin.sqlText().isDefined()
        && origin.startIndex().isDefined()
        && origin.stopIndex().isDefined()) {
      int start = (Integer) origin.startIndex().get();
      int stop = (Integer) origin.stopIndex().get();
      // The lexer counts code points.
      int[] item =
          parsedText(origin)
              .codePoints()
              .skip(start)
              .limit(Math.max(0, stop + 1 - start))
              .toArray();
      return NULLS_FIRST.matcher(new String(item, 0, item.length)).find();
    }
    return Scala.optional(origin.stackTrace())
        .filter(calls -> calls.length > 0 && calls[0].getMethodName().equals("asc_nulls_first"))
        .isPresent();
  }

  /**
   * The text that the origin's positions count in. Its own text is the user's, from before Spark
   * replaced variables and, since 4.1, parameter markers.
   */
  private static String parsedText(Origin origin) {
    return Members.has(Origin.class, "positionMapper")
            && Members.call(origin, "positionMapper") instanceof Some<?> mapper
        ? (String) Members.call(mapper.get(), "substitutedText")
        : new VariableSubstitution().substitute(origin.sqlText().get());
  }
}
