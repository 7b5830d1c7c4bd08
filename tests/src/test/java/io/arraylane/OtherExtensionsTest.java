package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Commands;
import io.arraylane.testing.EveryCall;
import io.arraylane.testing.Jvm;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every Java call in a session that also has Delta's and Iceberg's extensions. */
@Tag("matrix")
class OtherExtensionsTest {
  @Test
  void everyCallWorksInEitherOrder() {
    Commands.succeed(
        Jvm.withTableFormats()
            .withJar()
            .withoutC2()
            .with("-Dspark.sql.catalog.ice.warehouse=" + TestSpark.newPath())
            .command(OtherExtensionsTest.class.getName()));
  }

  public static void main(String[] arguments) throws ParseException {
    String ours = ArraylaneExtensions.class.getName();
    for (String order :
        List.of(ours + "," + Jvm.FORMAT_EXTENSIONS, Jvm.FORMAT_EXTENSIONS + "," + ours)) {
      SparkSession spark = TestSpark.builder().config("spark.sql.extensions", order).getOrCreate();
      try {
        assertThat(spark.sessionState().sqlParser().parsePlan("VACUUM t").nodeName())
            .contains("Vacuum");
        assertThat(spark.sql("SELECT typeof(array(1)::FLOAT[1])").first().getString(0))
            .isEqualTo("float[1]");
        EveryCall.check(spark);
      } finally {
        spark.stop();
      }
    }
  }
}
