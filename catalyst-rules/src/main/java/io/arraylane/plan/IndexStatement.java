package io.arraylane.plan;

import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import scala.collection.immutable.Seq;

/**
 * A statement about a table's vector indexes, as it was written. The analyzer makes it a command.
 */
public final class IndexStatement extends LogicalNode {
  private static final long serialVersionUID = 1L;

  public enum Action {
    CREATE,
    REFRESH,
    DROP,
    SHOW
  }

  /**
   * What the action has no use for is empty.
   *
   * @param isLenient whether it has IF EXISTS or IF NOT EXISTS
   */
  public record Request(
      Action action,
      String index,
      List<String> table,
      String column,
      Map<String, String> options,
      boolean isLenient)
      implements Serializable {}

  public final Request request;

  public IndexStatement(Request request) {
    super(request);
    this.request = request;
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seqOf();
  }
}
