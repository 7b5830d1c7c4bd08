package io.arraylane.vectorindex.table;

import io.arraylane.vectorindex.format.DataFile;
import java.io.Serializable;
import org.apache.spark.Partition;

/**
 * A stretch of one data file, which the table's own scan can read alone.
 *
 * @param location the file's full path
 * @param deletes equal only for equal deletes, and empty if none apply to the file
 * @param partition what to give the scan's RDD to read it
 */
public record TableSplit(
    DataFile file, String location, String deletes, long start, long bytes, Partition partition)
    implements Serializable {}
