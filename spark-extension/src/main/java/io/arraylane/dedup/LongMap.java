package io.arraylane.dedup;

import io.arraylane.search.Hashing;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.IntStream;

/** A hash map from a long that is not negative to a long, with no object for an entry. */
final class LongMap {
  private static final long FREE = -1;

  private long[] keys = freeSlots(16);
  private long[] values = new long[keys.length];
  private int size;

  /** From each record's first field to the least value of another field among those records. */
  static LongMap of(Iterator<long[]> records, int field) {
    LongMap map = new LongMap();
    records.forEachRemaining(
        record -> map.put(record[0], Math.min(record[field], map.get(record[0], Long.MAX_VALUE))));
    return map;
  }

  boolean has(long key) {
    return keys[slot(key)] != FREE;
  }

  long get(long key, long otherwise) {
    int slot = slot(key);
    return keys[slot] == FREE ? otherwise : values[slot];
  }

  void put(long key, long value) {
    int slot = slot(key);
    values[slot] = value;
    if (keys[slot] == FREE) {
      keys[slot] = key;
      size++;
      if (size > keys.length / 4 * 3) {
        grow();
      }
    }
  }

  /** Each key with its value, in no useful order. */
  Iterator<long[]> entries() {
    return IntStream.range(0, keys.length)
        .filter(slot -> keys[slot] != FREE)
        .mapToObj(slot -> new long[] {keys[slot], values[slot]})
        .iterator();
  }

  private int slot(long key) {
    // The length is mixed in, or one map's entries would crowd together in a smaller map.
    int slot = (int) Hashing.mix(key + keys.length) & (keys.length - 1);
    while (keys[slot] != FREE && keys[slot] != key) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
  }

  private void grow() {
    long[] oldKeys = keys;
    long[] oldValues = values;
    keys = freeSlots(2 * oldKeys.length);
    values = new long[keys.length];
    size = 0;
    for (int slot = 0; slot < oldKeys.length; slot++) {
      if (oldKeys[slot] != FREE) {
        put(oldKeys[slot], oldValues[slot]);
      }
    }
  }

  private static long[] freeSlots(int count) {
    long[] slots = new long[count];
    Arrays.fill(slots, FREE);
    return slots;
  }
}
