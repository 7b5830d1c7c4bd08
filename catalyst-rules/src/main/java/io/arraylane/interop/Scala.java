package io.arraylane.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.json4s.JString;
import org.json4s.JValue;
import scala.Option;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;
import scala.runtime.AbstractPartialFunction;

/** Conversions between Java's collections and functions and Scala's. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(List<? extends T> items) {
    return CollectionConverters.asScala(new ArrayList<T>(items)).toList();
  }

  @SafeVarargs
  public static <T> Seq<T> seqOf(T... items) {
    return seq(List.of(items));
  }

  public static <T> List<T> list(scala.collection.Iterable<T> items) {
    List<T> copy = new ArrayList<>();
    for (scala.collection.Iterator<T> each = items.iterator(); each.hasNext(); ) {
      copy.add(each.next());
    }
    return copy;
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return scala.collection.immutable.Map.from(CollectionConverters.asScala(entries));
  }

  public static <T> Optional<T> optional(Option<T> option) {
    return OptionConverters.toJava(option);
  }

  public static <T> Option<T> option(Optional<T> optional) {
    return OptionConverters.toScala(optional);
  }

  public static <T> Option<T> none() {
    return Option.empty();
  }

  public static <T> java.util.Iterator<T> iterator(scala.collection.Iterator<T> items) {
    return CollectionConverters.asJava(items);
  }

  public static <T> scala.collection.Iterator<T> iterator(java.util.Iterator<T> items) {
    return CollectionConverters.asScala(items);
  }

  /** For Catalyst's tree transforms: return the argument to leave a node alone. */
  public static <A, B> PartialFunction<A, B> total(Function<A, B> function) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(A value) {
        return true;
      }

      @Override
      public B apply(A value) {
        return function.apply(value);
      }
    };
  }

  /** For the {@code jsonFields} of a node, where Spark would reflect on a Scala constructor. */
  static scala.collection.immutable.List<Tuple2<String, JValue>> jsonField(
      String name, Object value) {
    JValue text = new JString(value.toString());
    return seqOf(new Tuple2<>(name, text)).toList();
  }
}
