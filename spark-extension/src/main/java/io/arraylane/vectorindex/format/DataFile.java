package io.arraylane.vectorindex.format;

import java.io.Serializable;

/**
 * What tells a file of a table from every other, also from a later one at its path.
 *
 * @param path from the table's folder, if the file lies there
 * @param modified 0 for Delta and Iceberg, which never write to a path twice
 */
public record DataFile(String path, long length, long modified) implements Serializable {}
