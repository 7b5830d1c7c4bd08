package io.arraylane.join.plan;

import io.arraylane.shuffle.Cluster;

/**
 * What a plan is predicted to take, the storing of its inputs included.
 *
 * @param taskBytes the most that one task holds in memory
 * @param tasks how many tasks search
 * @param taskSeconds the time of the longest of those
 * @param coreSeconds the time of all tasks together
 */
public record JoinCost(
    double pairs,
    double shuffleWrite,
    double shuffleRead,
    double taskBytes,
    int tasks,
    double taskSeconds,
    double coreSeconds) {

  static final JoinCost NONE = new JoinCost(0, 0, 0, 0, 0, 0, 0);

  /** The time on the clock. */
  public double seconds(Cluster cluster) {
    return Math.max(taskSeconds, coreSeconds / cluster.cores());
  }

  JoinCost plus(JoinCost other) {
    return new JoinCost(
        pairs + other.pairs,
        shuffleWrite + other.shuffleWrite,
        shuffleRead + other.shuffleRead,
        Math.max(taskBytes, other.taskBytes),
        tasks + other.tasks,
        Math.max(taskSeconds, other.taskSeconds),
        coreSeconds + other.coreSeconds);
  }
}
