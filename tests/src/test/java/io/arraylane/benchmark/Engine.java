package io.arraylane.benchmark;

/** The contestants. Each runs in its own process, on two threads. */
enum Engine {
  ARRAYLANE("Arraylane"),
  SPARK("Spark 4.3"),
  DUCKDB("DuckDB 2.0"),
  NUMPY("numpy BLAS"),
  READ("Reading the bytes");

  final String label;

  Engine(String label) {
    this.label = label;
  }
}
