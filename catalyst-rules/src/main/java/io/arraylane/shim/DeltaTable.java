package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** What a vector index needs to know of one of Delta's tables. */
public record DeltaTable(String id, Path folder) {
  // What Delta tells the reader of a file besides its deletion vector.
  private static final Set<String> ROW_TRACKING =
      Set.of("base_row_id", "default_row_commit_version");

  /** Nothing unless the relation reads one version of a table, and not its changes. */
  public static Optional<DeltaTable> of(HadoopFsRelation files) {
    Object index = files.location();
    return DeltaLake.isFormat(files.fileFormat())
            && (Members.isA(index, "org.apache.spark.sql.delta.files.TahoeLogFileIndex")
                || Members.isA(index, "org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex"))
        ? Optional.of(
            new DeltaTable(
                (String) Members.call(Members.call(files.fileFormat(), "metadata"), "id"),
                (Path) Members.call(index, "path")))
        : Optional.empty();
  }

  /** Describes the split's deletion vector. Whatever we do not know counts as a part of that. */
  public static List<String> deletes(PartitionedFile split) {
    return Scala.list(split.otherConstantMetadataColumnValues()).stream()
        .filter(entry -> !ROW_TRACKING.contains(entry._1()) && entry._2() != null)
        .map(Object::toString)
        .toList();
  }
}
