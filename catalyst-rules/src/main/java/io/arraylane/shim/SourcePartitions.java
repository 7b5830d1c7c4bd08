package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;
import scala.Option;
import scala.collection.immutable.Seq;

/** The partitions of a data source's RDD. One holds several inputs, or from Spark 4.2 only one. */
public final class SourcePartitions {
  private static final boolean HOLDS_SEVERAL =
      Members.has(DataSourceRDDPartition.class, "inputPartitions");

  private SourcePartitions() {}

  @SuppressWarnings("unchecked")
  public static List<InputPartition> inputs(Partition partition) {
    return HOLDS_SEVERAL
        ? Scala.list((Seq<InputPartition>) Members.call(partition, "inputPartitions"))
        : Scala.optional((Option<InputPartition>) Members.call(partition, "inputPartition"))
            .stream()
            .toList();
  }

  /** Like {@code partition}, but with this input. */
  public static Partition with(Partition partition, InputPartition input) {
    return (Partition)
        Members.create(
            partition,
            DataSourceRDDPartition.class.getName(),
            partition.index(),
            HOLDS_SEVERAL ? Scala.seqOf(input) : Option.apply(input));
  }
}
