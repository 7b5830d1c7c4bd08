package io.arraylane.plan;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import java.math.BigInteger;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.logical.statsEstimation.EstimationUtils;
import scala.Option;
import scala.math.BigInt;

/**
 * Estimates the size of a nearest-neighbour join. Spark's default would multiply the bytes of its
 * sides.
 */
final class JoinSize {
  private JoinSize() {}

  static Optional<Long> mostRows(NearestJoin join) {
    Optional<BigInteger> rights = mostRowsOf(join.right);
    return mostRowsOf(join.left)
        .filter(lefts -> rights.isPresent() || isCapped(join))
        .map(lefts -> rows(join, lefts, rights.orElse(BigInteger.valueOf(Long.MAX_VALUE))))
        .filter(rows -> rows.bitLength() < Long.SIZE)
        .map(BigInteger::longValue);
  }

  /** An upper estimate, since one that is too low would have the result broadcast. */
  static Statistics estimate(NearestJoin join) {
    BigInteger lefts = estimatedRows(join.left);
    BigInteger rights = estimatedRows(join.right);
    BigInteger rows = rows(join, lefts, rights);
    BigInteger rowBytes =
        bytes(join.left).divide(lefts).add(bytes(join.right).divide(rights)).max(rowBytes(join));
    boolean isCounted = join.left.stats().rowCount().isDefined() && isCapped(join);
    return new Statistics(
        new BigInt(rows.multiply(rowBytes)),
        isCounted ? Option.apply(new BigInt(rows)) : Scala.none(),
        Singletons.noColumnStats(),
        false);
  }

  private static BigInteger rows(NearestJoin join, BigInteger lefts, BigInteger rights) {
    BigInteger each =
        isCapped(join) ? rights.min(BigInteger.valueOf(join.search.ranking().k())) : rights;
    return lefts.multiply(join.search.outer() ? each.max(BigInteger.ONE) : each);
  }

  /** Whether a left row has at most k matches. */
  private static boolean isCapped(NearestJoin join) {
    return join.search.ranking().isLimited()
        && !join.search.ranking().keepsTies()
        && join.rightInput.per().isEmpty();
  }

  private static Optional<BigInteger> mostRowsOf(LogicalPlan side) {
    return Scala.optional(side.maxRows()).map(rows -> BigInteger.valueOf((Long) rows));
  }

  private static BigInteger estimatedRows(LogicalPlan side) {
    BigInteger rows =
        Scala.optional(side.stats().rowCount())
            .map(BigInt::bigInteger)
            .orElseGet(() -> bytes(side).divide(rowBytes(side)));
    return mostRowsOf(side).map(rows::min).orElse(rows).max(BigInteger.ONE);
  }

  private static BigInteger bytes(LogicalPlan plan) {
    return plan.stats().sizeInBytes().bigInteger();
  }

  private static BigInteger rowBytes(LogicalPlan plan) {
    return EstimationUtils.getSizePerRow(plan.output(), Singletons.noColumnStats()).bigInteger();
  }
}
