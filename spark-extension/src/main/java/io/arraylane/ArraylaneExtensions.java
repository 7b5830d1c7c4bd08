package io.arraylane;

import io.arraylane.planning.Injections;
import io.arraylane.shim.SparkVersions;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** The entry point: set {@code spark.sql.extensions=io.arraylane.ArraylaneExtensions}. */
public final class ArraylaneExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    SparkVersions.requireSupported();
    Injections.into(extensions);
    return BoxedUnit.UNIT;
  }
}
