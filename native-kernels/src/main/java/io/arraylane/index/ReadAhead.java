package io.arraylane.index;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Puts off the use of each read until a few more have been started, so that an object store answers
 * them at the same time. The order of the uses does not depend on which read ends first.
 */
final class ReadAhead {
  static final int READS = 8;

  private final Queue<Runnable> uses = new ArrayDeque<>();

  void add(Runnable use) {
    uses.add(use);
    if (uses.size() == READS) {
      uses.remove().run();
    }
  }

  void finish() {
    while (!uses.isEmpty()) {
      uses.remove().run();
    }
  }
}
