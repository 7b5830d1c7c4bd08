package io.arraylane.vector;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * Lends working memory to all the expressions of one operator, so that they need about as much as
 * the largest of them. Not for use by two threads.
 *
 * <p>Loans form a stack: take a {@link #mark}, borrow, then {@link #release} all that was borrowed
 * since. A borrowed array is at least as long as was asked, and has unspecified contents. Once the
 * same sizes recur, borrowing allocates nothing.
 */
public final class Scratch {
  /** How many bytes an operator may have on loan, unless it works on a single row. */
  public static final long BUDGET = 16 << 20;

  private static final long SMALL_BYTES = 4 << 10;

  // Weak, because a pooled thread outlives its tasks.
  private static final ThreadLocal<WeakReference<Scratch>> OF_THREAD = new ThreadLocal<>();

  private final ArrayPool pool = new ArrayPool();

  // Those below `loans` are lent. The rest keep their arrays, because a loop borrows the same
  // sizes in the same order, and so need not visit the pool.
  private Buffer[] stack = new Buffer[0];
  private int loans;
  private long lentBytes;
  private long peakBytes;

  /**
   * For expressions that Spark runs by row, which cannot tell what operator they are in. Ask anew
   * for each row, and release every loan before returning to Spark.
   */
  public static Scratch ofThread() {
    WeakReference<Scratch> known = OF_THREAD.get();
    Scratch scratch = known == null ? null : known.get();
    if (scratch == null) {
      scratch = new Scratch();
      OF_THREAD.set(new WeakReference<>(scratch));
    }
    return scratch;
  }

  /** Borrows the Java array that {@code type} names. */
  public Object array(Primitive type, int length) {
    Buffer buffer = lendNext();
    if (buffer.capacity() != ArrayPool.capacityFor(length)) {
      buffer.empty();
    }
    return buffer.reserve(type, length);
  }

  public byte[] bytes(int length) {
    return (byte[]) array(Primitive.BYTE, length);
  }

  public int[] ints(int length) {
    return (int[]) array(Primitive.INT, length);
  }

  public long[] longs(int length) {
    return (long[]) array(Primitive.LONG, length);
  }

  public float[] floats(int length) {
    return (float[]) array(Primitive.FLOAT, length);
  }

  public double[] doubles(int length) {
    return (double[]) array(Primitive.DOUBLE, length);
  }

  /** Borrows memory whose size is not known yet. It may grow while later loans come and go. */
  public Buffer buffer() {
    Buffer buffer = lendNext();
    if (buffer.sizeInBytes() > SMALL_BYTES) {
      buffer.empty();
    }
    return buffer;
  }

  public long lentBytes() {
    return lentBytes;
  }

  public int mark() {
    return loans;
  }

  /** Ends every loan made since the mark. */
  public void release(int mark) {
    while (loans > mark) {
      lentBytes -= stack[--loans].sizeInBytes();
    }
  }

  /** Ends the loans made since the mark, but for those in which {@code kept} lies. */
  public void releaseAllBut(int mark, ValueVector kept) {
    int end = mark;
    for (int loan = mark; loan < loans; loan++) {
      Buffer buffer = stack[loan];
      if (buffer.array() != null && liesIn(kept, buffer.array())) {
        stack[loan] = stack[end];
        stack[end++] = buffer;
      }
    }
    release(end);
  }

  @SuppressWarnings("ReferenceEquality") // Arrays are told apart by identity.
  private static boolean liesIn(ValueVector vector, Object array) {
    if (vector instanceof ConstantVector constant) {
      return liesIn(constant.value(), array);
    } else if (vector instanceof FlatVector flat) {
      return flat.values() == array || flat.validity().liesIn(array);
    }
    SequenceVector lists = (SequenceVector) vector;
    return lists.validity().liesIn(array)
        || (lists instanceof ListVector packed && packed.offsets() == array)
        || (lists instanceof ListViewVector views
            && (views.starts() == array || views.sizes() == array))
        || liesIn(lists.elements(), array);
  }

  private Buffer lendNext() {
    if (loans == stack.length) {
      stack = Arrays.copyOf(stack, 2 * loans + 8);
      for (int i = loans; i < stack.length; i++) {
        stack[i] = new Buffer(this);
      }
    }
    Buffer buffer = stack[loans++];
    lentBytes += buffer.sizeInBytes();
    return buffer;
  }

  /** An array for a lent buffer. */
  Object take(Primitive type, int length) {
    int capacity = ArrayPool.capacityFor(length);
    lentBytes += (long) capacity * type.bytes();
    peakBytes = Math.max(peakBytes, lentBytes);
    Object array = pool.poll(type, capacity);
    if (array == null) {
      poolIdleBuffers();
      array = pool.poll(type, capacity);
    }
    if (array != null) {
      return array;
    }
    // Sizes that are no longer asked for would pile up. Growing one array by doubling leaves
    // nearly twice its size idle, and that much must stay, or each row would allocate it again.
    if (pool.bytes() > Math.max(BUDGET, 2 * peakBytes)) {
      pool.clear();
    }
    return type.allocate(capacity);
  }

  /** The array of a lent buffer. */
  void giveBack(Primitive type, Object array) {
    long before = pool.bytes();
    pool.put(type, array);
    lentBytes -= pool.bytes() - before;
  }

  private void poolIdleBuffers() {
    long lent = lentBytes;
    for (int i = loans; i < stack.length; i++) {
      stack[i].empty();
    }
    // These were not on loan, so giving them back must not count.
    lentBytes = lent;
  }
}
