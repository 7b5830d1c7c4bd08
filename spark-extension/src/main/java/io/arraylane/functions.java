package io.arraylane;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map_zip_with;
import static org.apache.spark.sql.functions.transform;

import io.arraylane.interop.Columns;
import org.apache.spark.sql.Column;
import scala.Function1;
import scala.Function2;
import scala.Function3;

/** A method for each SQL function. Pass a query vector as {@code lit(new float[] {…})}. */
@SuppressWarnings("IdentifierName") // As Spark names its own.
public final class functions {
  private functions() {}

  /** A fixed-size array of the arguments. */
  public static Column array_value(Column... elements) {
    return call_function("array_value", elements);
  }

  /** A plain list of the arguments. */
  public static Column list_value(Column... elements) {
    return call_function("list_value", elements);
  }

  /** A list as an array of {@code size}. A row of another size is an error. */
  public static Column to_fixed_array(Column list, int size) {
    return call_function("to_fixed_array", list, lit(size));
  }

  /** A list or text as an array of {@code size}, with elements of a type such as {@code float}. */
  public static Column to_fixed_array(Column list, int size, String elementType) {
    return call_function("to_fixed_array", list, lit(size), lit(elementType));
  }

  /** The length of a list or an array. */
  public static Column array_length(Column list) {
    return call_function("array_length", list);
  }

  /** The length of one dimension; 1 is the outermost. */
  public static Column array_length(Column array, Column dimension) {
    return call_function("array_length", array, dimension);
  }

  /** An element, counting from 1, or from the end if negative. NULL if there is none. */
  public static Column list_extract(Column list, Column index) {
    return call_function("list_extract", list, index);
  }

  /** The elements at a list of indexes, counting from 1. One that is out of range gives NULL. */
  public static Column list_select(Column list, Column indexes) {
    return call_function("list_select", list, indexes);
  }

  /** From first to last, both included. Indexes count from 1, or from the end if negative. */
  public static Column list_slice(Column list, Column first, Column last) {
    return call_function("list_slice", list, first, last);
  }

  /** The same, in steps. A negative step goes backwards. */
  public static Column list_slice(Column list, Column first, Column last, Column step) {
    return call_function("list_slice", list, first, last, step);
  }

  /** The indexes, from 1, of the elements in ascending order, with NULLs last. */
  public static Column list_grade_up(Column list) {
    return call_function("list_grade_up", list);
  }

  /** The same, in the order {@code ASC} or {@code DESC}. */
  public static Column list_grade_up(Column list, String order) {
    return call_function("list_grade_up", list, lit(order));
  }

  /** The same, with {@code NULLS FIRST} or {@code NULLS LAST}. */
  public static Column list_grade_up(Column list, String order, String nulls) {
    return call_function("list_grade_up", list, lit(order), lit(nulls));
  }

  /** The least element that is not NULL. */
  public static Column list_min(Column list) {
    return call_function("list_min", list);
  }

  /** The greatest element that is not NULL. */
  public static Column list_max(Column list) {
    return call_function("list_max", list);
  }

  /** Applies a lambda to each element. */
  public static Column list_transform(Column list, Function1<Column, Column> body) {
    return call_function("list_transform", list, Columns.lambdaOf(transform(list, body)));
  }

  /** Applies a lambda to each element and its index from 0. */
  public static Column list_transform(Column list, Function2<Column, Column, Column> body) {
    return call_function("list_transform", list, Columns.lambdaOf(transform(list, body)));
  }

  /** The elements for which the lambda is true. */
  public static Column list_filter(Column list, Function1<Column, Column> body) {
    return call_function("list_filter", list, Columns.lambdaOf(transform(list, body)));
  }

  /** The elements for which the lambda, of an element and its index from 0, is true. */
  public static Column list_filter(Column list, Function2<Column, Column, Column> body) {
    return call_function("list_filter", list, Columns.lambdaOf(transform(list, body)));
  }

  /** Folds from the first element, with a lambda of the running value and an element. */
  public static Column list_reduce(Column list, Function2<Column, Column, Column> body) {
    return call_function("list_reduce", list, Columns.lambdaOf(transform(list, body)));
  }

  /** The same, from an initial value. */
  public static Column list_reduce(
      Column list, Function2<Column, Column, Column> body, Column initial) {
    return call_function("list_reduce", list, Columns.lambdaOf(transform(list, body)), initial);
  }

  /**
   * Folds from the first element, with a lambda of the running value, an element and its index from
   * 0.
   */
  public static Column list_reduce(Column list, Function3<Column, Column, Column, Column> body) {
    return call_function("list_reduce", list, Columns.lambdaOf(map_zip_with(list, list, body)));
  }

  /** The same, from an initial value. */
  public static Column list_reduce(
      Column list, Function3<Column, Column, Column, Column> body, Column initial) {
    return call_function(
        "list_reduce", list, Columns.lambdaOf(map_zip_with(list, list, body)), initial);
  }

  /** The sum of the elements that are not NULL. */
  public static Column list_sum(Column list) {
    return call_function("list_sum", list);
  }

  /** The mean of the elements that are not NULL. */
  public static Column list_avg(Column list) {
    return call_function("list_avg", list);
  }

  /** The index, from 0, of the first least element. */
  public static Column list_argmin(Column list) {
    return call_function("list_argmin", list);
  }

  /** The index, from 0, of the first greatest element. */
  public static Column list_argmax(Column list) {
    return call_function("list_argmax", list);
  }

  /** The sum of the products of the elements. */
  public static Column array_inner_product(Column a, Column b) {
    return ScoreColumn.of("array_inner_product", a, b);
  }

  /** The same as {@link #array_inner_product}. */
  public static Column array_dot_product(Column a, Column b) {
    return ScoreColumn.of("array_dot_product", a, b);
  }

  /** The inner product, negated so that the nearest vector sorts first. */
  public static Column array_negative_inner_product(Column a, Column b) {
    return ScoreColumn.of("array_negative_inner_product", a, b);
  }

  /** The same as {@link #array_negative_inner_product}. */
  public static Column array_negative_dot_product(Column a, Column b) {
    return ScoreColumn.of("array_negative_dot_product", a, b);
  }

  /** The Euclidean distance. */
  public static Column array_distance(Column a, Column b) {
    return ScoreColumn.of("array_distance", a, b);
  }

  /** The sum of the absolute differences. */
  public static Column array_l1_distance(Column a, Column b) {
    return ScoreColumn.of("array_l1_distance", a, b);
  }

  /** The cosine of the angle, or NULL if either vector is zero. */
  public static Column array_cosine_similarity(Column a, Column b) {
    return ScoreColumn.of("array_cosine_similarity", a, b);
  }

  /** 1 minus {@link #array_cosine_similarity}. */
  public static Column array_cosine_distance(Column a, Column b) {
    return ScoreColumn.of("array_cosine_distance", a, b);
  }

  /** The cross product of two vectors of size 3. */
  public static Column array_cross_product(Column a, Column b) {
    return call_function("array_cross_product", a, b);
  }

  /** The Euclidean length. */
  public static Column array_norm(Column vector) {
    return call_function("array_norm", vector);
  }

  /** The vector scaled to length 1, or NULL if it is zero. */
  public static Column array_normalize(Column vector) {
    return call_function("array_normalize", vector);
  }

  /** The inner product of the vector with each row of the matrix. */
  public static Column array_matmul(Column matrix, Column vector) {
    return call_function("array_matmul", matrix, vector);
  }

  /** The sum, over the vectors of a, of the greatest inner product with one of b. */
  public static Column array_maxsim(Column a, Column b) {
    return ScoreColumn.of("array_maxsim", a, b);
  }

  /** How many bits differ between two BINARY values, or two lists of bytes. */
  public static Column array_hamming_distance(Column a, Column b) {
    return ScoreColumn.of("array_hamming_distance", a, b);
  }

  /** The share that differ, of the bits that are set in either. */
  public static Column array_jaccard_distance(Column a, Column b) {
    return ScoreColumn.of("array_jaccard_distance", a, b);
  }

  /** BINARY with a bit for each element above 0, the first being the highest. */
  public static Column array_to_bits(Column vector) {
    return call_function("array_to_bits", vector);
  }

  /** The elements as little-endian BINARY, in a type such as {@code float16}. */
  public static Column array_to_bytes(Column vector, String type) {
    return call_function("array_to_bytes", vector, lit(type));
  }

  /** The numbers that little-endian BINARY holds, in a type such as {@code float16}. */
  public static Column array_from_bytes(Column bytes, String type) {
    return call_function("array_from_bytes", bytes, lit(type));
  }

  /** The same numbers as a matrix, in rows of {@code width}. */
  public static Column array_from_bytes(Column bytes, String type, int width) {
    return call_function("array_from_bytes", bytes, lit(type), lit(width));
  }

  /** The same as {@link #array_distance}. */
  public static Column list_distance(Column a, Column b) {
    return ScoreColumn.of("list_distance", a, b);
  }

  /** The same as {@link #array_inner_product}. */
  public static Column list_inner_product(Column a, Column b) {
    return ScoreColumn.of("list_inner_product", a, b);
  }

  /** The same as {@link #array_dot_product}. */
  public static Column list_dot_product(Column a, Column b) {
    return ScoreColumn.of("list_dot_product", a, b);
  }

  /** The same as {@link #array_negative_inner_product}. */
  public static Column list_negative_inner_product(Column a, Column b) {
    return ScoreColumn.of("list_negative_inner_product", a, b);
  }

  /** The same as {@link #array_negative_dot_product}. */
  public static Column list_negative_dot_product(Column a, Column b) {
    return ScoreColumn.of("list_negative_dot_product", a, b);
  }

  /** The same as {@link #array_cosine_similarity}. */
  public static Column list_cosine_similarity(Column a, Column b) {
    return ScoreColumn.of("list_cosine_similarity", a, b);
  }

  /** The same as {@link #array_cosine_distance}. */
  public static Column list_cosine_distance(Column a, Column b) {
    return ScoreColumn.of("list_cosine_distance", a, b);
  }

  /**
   * The value as FLOAT, if {@code like} is FLOAT and only constants or functions made it DOUBLE.
   */
  public static Column keep_float(Column value, Column like) {
    return call_function("keep_float", value, like);
  }

  /**
   * The join condition behind {@link Arraylane#nearestJoin}. Others may be added with {@code and}.
   */
  public static Column nearest_by(Column score, int k) {
    return call_function("nearest_by", score, lit(k));
  }

  /** As above, but it may find only the share {@code recall} of the nearest, if that is faster. */
  public static Column nearest_by(Column score, int k, double recall) {
    return call_function("nearest_by", score, lit(k), lit(recall));
  }

  /** A threshold on a score, under which a join finds the session's recall of the pairs. */
  public static Column approx_within(Column score, Column bound) {
    return call_function("approx_within", score, bound);
  }

  /** A threshold on a score, under which a join finds at least that share of the pairs. */
  public static Column approx_within(Column score, Column bound, double recall) {
    return call_function("approx_within", score, bound, lit(recall));
  }

  /** The version and SIMD state of the process that evaluates it. */
  public static Column arraylane_diagnose() {
    return call_function("arraylane_diagnose");
  }
}
