package io.arraylane.function;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What a fast path made of a query, or else why it declined. EXPLAIN shows the reason, so it is in
 * words that a user can act on.
 */
public sealed interface Verdict<T> {
  record Taken<T>(T value) implements Verdict<T> {}

  record Declined<T>(String reason) implements Verdict<T> {}

  static <T> Verdict<T> taken(T value) {
    return new Taken<>(value);
  }

  static <T> Verdict<T> declined(String reason) {
    return new Declined<>(reason);
  }

  default <R> Verdict<R> flatMap(Function<T, Verdict<R>> next) {
    return this instanceof Taken<T> taken
        ? next.apply(taken.value())
        : declined(((Declined<T>) this).reason());
  }

  default <R> Verdict<R> map(Function<T, R> change) {
    return flatMap(value -> taken(change.apply(value)));
  }

  default Verdict<T> require(Predicate<T> test, String reason) {
    return flatMap(value -> test.test(value) ? this : declined(reason));
  }

  default T orElse(Function<String, T> ofReason) {
    return this instanceof Taken<T> taken
        ? taken.value()
        : ofReason.apply(((Declined<T>) this).reason());
  }

  default <E extends Exception> T orElseThrow(Function<String, E> error) throws E {
    if (this instanceof Declined<T> declined) {
      throw error.apply(declined.reason());
    }
    return ((Taken<T>) this).value();
  }

  /** Why it was declined, if it was. */
  default Optional<String> obstacle() {
    return this instanceof Declined<T> declined ? Optional.of(declined.reason()) : Optional.empty();
  }

  default Optional<T> optional() {
    return this instanceof Taken<T> taken ? Optional.of(taken.value()) : Optional.empty();
  }

  /** All the values, or else the first reason. */
  static <T> Verdict<List<T>> allOf(List<Verdict<T>> verdicts) {
    for (Verdict<T> each : verdicts) {
      if (each instanceof Declined<T> declined) {
        return declined(declined.reason());
      }
    }
    return taken(verdicts.stream().flatMap(each -> each.optional().stream()).toList());
  }

  /** The first that is taken, or else the first. */
  static <T> Verdict<T> firstOf(List<Verdict<T>> verdicts) {
    return verdicts.stream().filter(Taken.class::isInstance).findFirst().orElse(verdicts.get(0));
  }
}
