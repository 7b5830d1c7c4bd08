package io.arraylane.shuffle;

/**
 * A lost part of an input was computed again, and gave other rows than the rest had been joined
 * with.
 */
public final class InputChangedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InputChangedException() {
    super(
        "Spark lost part of this query's input and computed it again, but got other rows. Arraylane"
            + " does not mix two versions of an input. Run the query again, or first write the input"
            + " to a table or checkpoint it.");
  }
}
