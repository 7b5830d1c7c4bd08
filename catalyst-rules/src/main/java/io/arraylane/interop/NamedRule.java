package io.arraylane.interop;

import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** A Catalyst rule made of a function, under the name that Spark's logs and settings use. */
public final class NamedRule<T extends TreeNode<?>> extends Rule<T> {
  private final String name;
  private final UnaryOperator<T> rewrite;

  public NamedRule(Class<?> owner, UnaryOperator<T> rewrite) {
    this.name = owner.getName();
    this.rewrite = rewrite;
  }

  @Override
  public String ruleName() {
    return name;
  }

  @Override
  public T apply(T plan) {
    return rewrite.apply(plan);
  }
}
