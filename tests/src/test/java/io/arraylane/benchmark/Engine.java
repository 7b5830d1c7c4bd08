package io.arraylane.benchmark;

/** The contestants. Each runs in its own process, on two threads. */
enum Engine {
  ARRAYLANE("Arraylane"),
  SPARK("Spark 4.3"),
  /** Stock Spark in Arraylane's heap, which measures the {@link Floor}. */
  FLOOR("Spark's sum(id)"),
  DUCKDB("DuckDB 2.0"),
  NUMPY("numpy BLAS"),
  READ("Reading the bytes");

  final String label;

  Engine(String label) {
    this.label = label;
  }
}
