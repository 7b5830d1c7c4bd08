package io.arraylane.interop;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Scala's lazy operations, for Java's iterators. */
public final class Iterators {
  private Iterators() {}

  /** Lazily. */
  public static <A, B> Iterator<B> each(Iterator<A> items, Function<A, B> change) {
    return Scala.iterator(Scala.iterator(items).map(change::apply));
  }

  /** It looks ahead only in {@code hasNext}, so an item may share its memory with the next. */
  public static <T> Iterator<T> filter(Iterator<T> items, Predicate<? super T> test) {
    return Scala.iterator(Scala.iterator(items).filter(test::test));
  }

  /** In lists of {@code size}, but for the last. */
  public static <T> Iterator<List<T>> grouped(Iterator<T> items, int size) {
    return whileAny(
        items,
        () -> {
          List<T> group = new ArrayList<>(size);
          while (group.size() < size && items.hasNext()) {
            group.add(items.next());
          }
          return group;
        });
  }

  /** Each part is made only once the one before is used up. */
  public static <A, B> Iterator<B> flatten(Iterator<A> items, Function<A, Iterator<B>> part) {
    return Scala.iterator(Scala.iterator(items).flatMap(item -> Scala.iterator(part.apply(item))));
  }

  /** Calls {@code next}, which takes from the source, for as long as that has anything left. */
  public static <T> Iterator<T> whileAny(Iterator<?> source, Supplier<T> next) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return source.hasNext();
      }

      @Override
      public T next() {
        return next.get();
      }
    };
  }

  /** Calls {@code next} for each item, only when that is asked for, until it gives null. */
  public static <T> Iterator<T> untilNull(Supplier<T> next) {
    return Scala.iterator(
        scala.collection.Iterator.continually(next::get).takeWhile(Objects::nonNull));
  }

  /** The second is made only once the first is used up. */
  public static <T> Iterator<T> concat(Iterator<T> first, Supplier<Iterator<T>> second) {
    return Scala.iterator(Scala.iterator(first).<T>concat(() -> Scala.iterator(second.get())));
  }
}
