package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Scala;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.collection.immutable.Seq;

/**
 * Puts some columns of another row, its partner, beside each row. A partner's columns are sent once
 * to each task that needs them, however many of that task's rows do.
 */
final class Partners {
  /** In place of a partner's position. The row gets NULLs. */
  static final long NONE = -1;

  private Partners() {}

  /**
   * @param links the position of each row of the result, and of its partner, in the row's task
   */
  static JavaRDD<InternalRow> attach(
      OrderedRows rows, JavaRDD<long[]> links, List<Attribute> columns, List<Attribute> taken) {
    // Both rows start with the partner's position.
    List<Expression> output = new ArrayList<>(references(1, columns));
    output.addAll(references(2 + columns.size(), taken));
    Seq<Expression> bound = Scala.seq(output);
    int width = 1 + taken.size();
    return sent(rows, links, taken)
        .zipPartitions(
            rows.select(links, 1, columns),
            (received, own) -> {
              List<InternalRow> partners = new ArrayList<>(List.of(new GenericInternalRow(width)));
              LongMap places = new LongMap();
              received.forEachRemaining(
                  partner -> {
                    places.put(partner.getLong(0), partners.size());
                    partners.add(partner.copy());
                  });
              UnsafeProjection projection = UnsafeProjection.create(bound);
              JoinedRow both = new JoinedRow();
              return Iterators.each(
                  own,
                  row ->
                      projection.apply(
                          both.apply(row, partners.get((int) places.get(row.getLong(0), 0)))));
            });
  }

  /** The columns, in a row that has them from this index on. */
  static List<Expression> references(int first, List<Attribute> columns) {
    return IntStream.range(0, columns.size())
        .<Expression>mapToObj(
            at -> new BoundReference(first + at, columns.get(at).dataType(), true))
        .toList();
  }

  /** In each task, the partners of its rows. */
  private static JavaRDD<UnsafeRow> sent(
      OrderedRows rows, JavaRDD<long[]> links, List<Attribute> taken) {
    int tasks = rows.tasks;
    JavaRDD<long[]> wanted =
        links
            .filter(link -> link[1] != NONE)
            .map(link -> new long[] {link[1], link[0] % tasks})
            .mapPartitions(input -> LongMap.of(input, 1).entries());
    JavaRDD<long[]> requests = Records.byKey(wanted, 2, tasks).rdd();
    // A stored row needs two columns.
    List<? extends Expression> values = taken.isEmpty() ? List.of(Trees.literal(0)) : taken;
    JavaRDD<Entry> answers =
        requests.zipPartitions(
            rows.select(requests, 0, values),
            (asked, partners) -> {
              // The requests for one partner form a list: each holds the index of the one before.
              List<long[]> all = new ArrayList<>();
              LongMap last = new LongMap();
              asked.forEachRemaining(
                  request -> {
                    all.add(new long[] {request[1], last.get(request[0], NONE)});
                    last.put(request[0], all.size() - 1L);
                  });
              return Iterators.flatten(
                  partners,
                  partner ->
                      LongStream.iterate(
                              last.get(partner.getLong(0), NONE),
                              at -> at != NONE,
                              at -> all.get((int) at)[1])
                          .mapToObj(at -> new Entry((int) all.get((int) at)[0], partner))
                          .iterator());
            });
    return Records.byBucket(Records.storeRows(answers, 1 + values.size(), tasks));
  }
}
