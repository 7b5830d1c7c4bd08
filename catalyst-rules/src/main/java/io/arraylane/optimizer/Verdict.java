package io.arraylane.optimizer;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** What a rule made, or else why it could not, in words that a user can act on. */
sealed interface Verdict<T> {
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
