package io.arraylane.testing;

import io.arraylane.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Breaks a chosen stage of a query in {@link TestSpark}'s context, as its last task starts. It is a
 * plug-in of that context, and does nothing outside {@link #run}.
 */
public final class Faults implements SparkPlugin {
  /** What goes wrong. */
  public enum Fault {
    /** Each shuffle of the query loses the output of one map task. */
    LOST_OUTPUT,
    /** The task does all its work, and then fails. */
    FAILED_TASK,
    /** As if one of two executors died: the task fails, and every other map output is gone. */
    KILLED_EXECUTOR
  }

  /**
   * What happened to a query. It has either a result or an error.
   *
   * @param stages how many stages ran
   */
  public record Outcome<T>(T result, Exception error, int stages, boolean wasHit) {}

  private record Armed(
      Fault fault,
      int stage,
      Set<Integer> olderShuffles,
      List<Integer> stages,
      AtomicBoolean wasHit) {}

  private static volatile Armed armed;

  /** Runs the query with a fault in its stage of that number, from 0, or with none for -1. */
  public static <T> Outcome<T> run(SparkSession spark, Fault fault, int stage, Supplier<T> query) {
    Armed state = new Armed(fault, stage, shuffles(), new ArrayList<>(), new AtomicBoolean());
    allowTaskFailures(spark, 2);
    armed = state;
    try {
      T result = query.get();
      return new Outcome<>(result, null, state.stages().size(), state.wasHit().get());
    } catch (Exception error) {
      return new Outcome<>(null, error, state.stages().size(), state.wasHit().get());
    } finally {
      armed = null;
      allowTaskFailures(spark, 1);
    }
  }

  /** The ids of the shuffles that exist now. */
  public static Set<Integer> shuffles() {
    return Scala.list(tracker().shuffleStatuses().keys()).stream()
        .map(id -> (Integer) id)
        .collect(Collectors.toSet());
  }

  /** Drops the chosen map outputs of every shuffle but the older ones. */
  public static void loseOutputs(Set<Integer> olderShuffles, IntPredicate mapIndexes) {
    for (int shuffle : shuffles()) {
      ShuffleStatus status = Scala.optional(tracker().shuffleStatuses().get(shuffle)).orElse(null);
      for (int map = 0;
          status != null && !olderShuffles.contains(shuffle) && map < status.mapStatuses().length;
          map++) {
        if (mapIndexes.test(map)) {
          status.removeMapOutput(map, SparkEnv.get().blockManager().shuffleServerId());
        }
      }
    }
    tracker().incrementEpoch();
  }

  private static MapOutputTrackerMaster tracker() {
    return (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
  }

  /** A local context gives up at a task's first failure, which the other suites rely on. */
  private static void allowTaskFailures(SparkSession spark, int count) {
    try {
      FieldUtils.writeField(spark.sparkContext().taskScheduler(), "maxTaskFailures", count, true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public DriverPlugin driverPlugin() {
    return null;
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void onTaskStart() {
        Armed state = armed;
        if (state != null && isDue(state, TaskContext.get())) {
          strike(state);
        }
      }
    };
  }

  private static synchronized boolean isDue(Armed state, TaskContext task) {
    if (!state.stages().contains(task.stageId())) {
      state.stages().add(task.stageId());
    }
    return state.stages().indexOf(task.stageId()) == state.stage()
        && task.partitionId() == task.numPartitions() - 1
        && !state.wasHit().getAndSet(true);
  }

  private static void strike(Armed state) {
    if (state.fault() != Fault.FAILED_TASK) {
      loseOutputs(
          state.olderShuffles(),
          map -> state.fault() == Fault.LOST_OUTPUT ? map == 0 : map % 2 == 0);
    }
    if (state.fault() != Fault.LOST_OUTPUT) {
      TaskContext.get()
          .addTaskCompletionListener(
              (TaskCompletionListener)
                  task -> {
                    throw new IllegalStateException("A fault that a test injected");
                  });
    }
  }
}
