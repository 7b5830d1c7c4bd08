package io.arraylane.vectorindex.search;

import io.arraylane.function.join.PairScore;
import io.arraylane.function.metric.Bound;
import io.arraylane.function.value.ElementReader;
import io.arraylane.index.Candidates;
import io.arraylane.index.CellSearch;
import io.arraylane.index.IndexSpace;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.FlatVector;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.Records;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.ArrayType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has the index propose rows for each left row.
 *
 * <p>A left row goes to the bucket of each file group in which it has candidates, as its id, its
 * columns and their addresses. If it needs matches from them, it also goes to a bucket after those,
 * as its id and how many it needs.
 *
 * @param visible null if every row of the query's files may be proposed
 * @param wanted how many rows each left row asks for, or {@link Candidates#ALL}
 */
record ProbeStage(
    PairLayout layout,
    StoredRows lefts,
    Model.Location index,
    FileGroups groups,
    VisibleRows visible,
    int wanted,
    long bytesPerLeft,
    long blockBytes,
    Kernels kernels,
    Map<String, SQLMetric> metrics)
    implements StoredRows.Writer<Slice> {
  static final int COLUMNS = 3;

  /** What a left row needs if the index cannot answer it. */
  static final long UNANSWERED = Integer.MAX_VALUE;

  /** Counts the left rows that the index cannot answer. */
  static final int UNANSWERED_ROWS = 0;

  /** Counts the candidates that were proposed as matches, and not just for the codes' errors. */
  static final int COUNTED_CANDIDATES = 1;

  private static final Candidates NOTHING = new Candidates(new float[0], 1, 0);

  /** {@code candidates} is null if the index cannot answer it. */
  private record Query(UnsafeRow left, Candidates candidates) {}

  @Override
  public Iterator<Entry> write(int task, Iterator<Slice> slice, MapOutput output) {
    Model model = index.load(metrics.get(Counter.BYTES.key)::add);
    IndexSpace space = model.codebook().space();
    IndexSpace.Converter converter = space.converter(kernels);
    UnsafeProjection vector = UnsafeProjection.create(layout.leftVector());
    ElementReader reader =
        new ElementReader(((ArrayType) layout.leftVector().dataType()).elementType());
    LongPredicate isAllowed = allowed();
    long bytesPerQuery = CellSearch.bytesPerQuery(model.codebook(), wanted) + bytesPerLeft;
    // A query's candidates depend a little on the others in its block, and a retry must repeat
    // them.
    Iterator<Query> queries =
        Iterators.each(
            RowSorter.byId(lefts.open(slice.next()), layout.leftColumns(), null),
            left -> new Query(left.copy(), start(left, vector, reader, space, converter)));
    Records records = new Records(COLUMNS);
    return Iterators.flatten(
        Iterators.grouped(queries, (int) Math.max(1, 2 * blockBytes / bytesPerQuery)),
        block -> {
          search(model, block, isAllowed);
          return Iterators.flatten(block.iterator(), query -> entries(query, records, output));
        });
  }

  private LongPredicate allowed() {
    int files = groups.groupOfFile().length;
    RoaringBitmap[] positions = visible == null ? new RoaringBitmap[files] : visible.read(files);
    return address -> {
      RoaringBitmap inFile = positions[RowAddress.file(address)];
      return groups.of(address) >= 0
          && (inFile == null || inFile.contains((int) RowAddress.position(address)));
    };
  }

  private Candidates start(
      UnsafeRow left,
      UnsafeProjection vector,
      ElementReader reader,
      IndexSpace space,
      IndexSpace.Converter converter) {
    UnsafeRow computed;
    try {
      computed = vector.apply(left);
    } catch (Exception error) {
      // The direct search raises this, if the row is ever to be scored.
      return null;
    }
    if (computed.isNullAt(0)) {
      return NOTHING;
    }
    FlatVector embedding = reader.read(computed.getArray(0));
    float[] point = converter.query(embedding);
    if (point == null) {
      boolean hasNoScore =
          embedding.rows() == space.size()
              && !IndexSpace.hasScore(space.geometry(), embedding)
              && !PairScore.isSparks(layout.search().score().call());
      return hasNoScore ? NOTHING : null;
    }
    Bound bound = layout.search().score().metric().bound().orElseThrow();
    return new Candidates(
        point,
        wanted,
        hasRadius()
            ? space.radius(
                bound.closeness().applyAsDouble(layout.search().goal().worstScore()), embedding)
            : Double.POSITIVE_INFINITY);
  }

  private boolean hasRadius() {
    return Double.isFinite(layout.search().goal().worstScore());
  }

  @SuppressWarnings("ReferenceEquality")
  private void search(Model model, List<Query> block, LongPredicate isAllowed) {
    PartReader cells = index.open(model);
    CellSearch search =
        new CellSearch(
            model.codebook(),
            model.limits(),
            layout.search().recall(),
            hasRadius(),
            cells,
            isAllowed,
            kernels);
    search.search(
        block.stream()
            .map(Query::candidates)
            .filter(each -> each != null && each != NOTHING)
            .toList());
    metrics.get(Counter.CELLS.key).add(cells.rangesRead());
    metrics.get(Counter.BYTES.key).add(cells.bytesRead());
    metrics.get(Counter.PAIRS.key).add(search.pairs());
  }

  private Iterator<Entry> entries(Query query, Records records, MapOutput output) {
    long id = query.left.getLong(StoredRows.ID);
    LongFunction<Entry> needs =
        count ->
            records
                .start(id)
                .add(count)
                .add(0)
                .to(groups.count() + StoredInput.bucketOf(id, lefts.buckets()));
    if (query.candidates == null || query.candidates.overflowed()) {
      output.counters[UNANSWERED_ROWS]++;
      return List.of(needs.apply(UNANSWERED)).iterator();
    }
    long[] addresses = query.candidates.addresses();
    int counted = query.candidates.isPartial() ? wanted : 0;
    output.counters[COUNTED_CANDIDATES] += counted;
    metrics.get(Counter.CANDIDATES.key).add(addresses.length);
    Map<Integer, LongStream.Builder> byGroup = new TreeMap<>();
    for (int at = 0; at < addresses.length; at++) {
      output.addToChecksum(Hashing.mix(id) ^ addresses[at]);
      // The lowest bit says whether the candidate counts.
      byGroup
          .computeIfAbsent(groups.of(addresses[at]), group -> LongStream.builder())
          .add(addresses[at] << 1 | (at < counted ? 1 : 0));
    }
    return Iterators.concat(
        Iterators.each(
            byGroup.entrySet().iterator(),
            group ->
                records
                    .start(id)
                    .add(query.left)
                    .add(UnsafeArrayData.fromPrimitiveArray(group.getValue().build().toArray()))
                    .to(group.getKey())),
        () ->
            counted == 0
                ? Collections.emptyIterator()
                : List.of(needs.apply(layout.search().ranking().k())).iterator());
  }
}
