package io.arraylane.eval;

import io.arraylane.vector.Scratch;
import java.util.IdentityHashMap;
import java.util.function.Function;

/** All that changes while functions run. Functions are immutable, and each thread brings this. */
public final class Workspace {
  private final Scratch scratch;
  private final Runnable cancellationCheck;
  private final IdentityHashMap<BatchFunction, Object> states = new IdentityHashMap<>(4);

  /** {@code cancellationCheck} throws to abandon the work. */
  public Workspace(Scratch scratch, Runnable cancellationCheck) {
    this.scratch = scratch;
    this.cancellationCheck = cancellationCheck;
  }

  public Scratch scratch() {
    return scratch;
  }

  /** Call between the steps of work that may take long. */
  public void checkCancelled() {
    cancellationCheck.run();
  }

  /**
   * What a function remembers from one call to the next, made on first use. It is outside the
   * budget, so whatever grows with the data belongs in {@link #scratch}.
   */
  @SuppressWarnings("unchecked") // A function always asks for the same type.
  public <F extends BatchFunction, S> S stateOf(F function, Function<F, S> create) {
    Object state = states.get(function);
    if (state == null) {
      state = create.apply(function);
      states.put(function, state);
    }
    return (S) state;
  }
}
