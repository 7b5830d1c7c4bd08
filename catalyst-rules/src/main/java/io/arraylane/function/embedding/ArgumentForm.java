package io.arraylane.function.embedding;

import io.arraylane.function.Call;
import io.arraylane.function.KernelFunction;
import java.util.Optional;

/** Brings an argument into the form that a metric takes. Plans show only the argument. */
interface ArgumentForm extends KernelFunction {
  @Override
  default boolean makesNulls() {
    return true;
  }

  @Override
  default Optional<String> sql(Call call) {
    return Optional.of(call.child(0).sql());
  }

  @Override
  default Optional<String> inPlans(Call call) {
    return Optional.of(call.child(0).toString());
  }
}
