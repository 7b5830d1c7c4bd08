package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.analysis.size.RegistrySweepTest;
import io.arraylane.analysis.storage.TextFilesTest;
import io.arraylane.join.JoinDistributionTest;
import io.arraylane.join.JoinFaultsTest;
import io.arraylane.join.NearestJoinTest;
import io.arraylane.lambda.LambdaPropertyTest;
import io.arraylane.optimizer.ExclusionsTest;
import io.arraylane.optimizer.GroupedRanksTest;
import io.arraylane.optimizer.JoinFormsTest;
import io.arraylane.optimizer.KeyPruningTest;
import io.arraylane.parquet.scan.ObjectStoreTest;
import io.arraylane.parquet.write.ParquetWriterTest;
import io.arraylane.planning.FailedInputTest;
import io.arraylane.planning.PlanShapesTest;
import io.arraylane.planning.PlanTest;
import io.arraylane.shim.ShimTest;
import io.arraylane.testing.Commands;
import io.arraylane.testing.Jvm;
import io.arraylane.type.stored.StoredFormatTest;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The packaged jar on every Spark that it supports, and on one that it does not. */
@Tag("matrix")
class MatrixTest {
  // The other tests run on Spark 4.1 and Java 17, so each JVM here repeats only what may differ.
  private static final List<Class<?>> ON_EVERY_JVM =
      List.of(
          LinkageTest.class, ShimTest.class, SqlSuiteTest.class, PlanTest.class, SiftTest.class);
  private static final List<Class<?>> ON_EVERY_SPARK =
      plus(
          ON_EVERY_JVM,
          PlanShapesTest.class,
          FailedInputTest.class,
          JoinDistributionTest.class,
          JoinFaultsTest.class,
          NearestJoinTest.class,
          JavaApiTest.class,
          StoredFormatTest.class,
          ObjectStoreTest.class,
          ParquetWriterTest.class);

  private static final String KERNEL_SCRIPTS = "-Dsql=vector-functions|quantised";

  /** Side by side, and without C2, whose time short runs never repay. SIMD is tested on 4.3. */
  @Test
  void olderSparks() {
    List<CompletableFuture<String>> runs =
        List.of(
            startBriefly(Jvm.spark("4.0.5"), plus(ON_EVERY_SPARK, TextFilesTest.class)),
            startBriefly(Jvm.spark("4.2.1").withoutVectorModule(), ON_EVERY_SPARK));
    CompletableFuture.allOf(runs.toArray(CompletableFuture[]::new)).join();
    assertThat(runs.get(0).join())
        .containsOnlyOnce("Arraylane runs scalar kernels: the C2 compiler is off");
    assertThat(runs.get(1).join())
        .containsOnlyOnce("Arraylane runs scalar kernels: the vector module is not loaded");
  }

  @Test
  void spark43WithItsOwnVectorFunctions() {
    Jvm jvm = Jvm.spark("4.3.0").with("-Drounds=8", "-Dbodies=100");
    List<Class<?>> suites =
        plus(
            ON_EVERY_SPARK,
            JoinFormsTest.class,
            ExclusionsTest.class,
            GroupedRanksTest.class,
            KeyPruningTest.class,
            LambdaPropertyTest.class,
            RegistrySweepTest.class);
    assertThat(pass(jvm, suites)).doesNotContain("scalar kernels");
  }

  @Test
  void spark43OnJava25() {
    String home = System.getProperty("arraylane.java25", "");
    Assumptions.assumeFalse(home.isEmpty(), "arraylane.java25 is not set");
    assertThat(pass(Jvm.spark("4.3.0").on(Path.of(home)).with(KERNEL_SCRIPTS), ON_EVERY_JVM))
        .doesNotContain("scalar kernels");
  }

  @Test
  void spark35StopsWithOneSentence() {
    Commands.Outcome outcome =
        Commands.run(Jvm.spark("3.5.8").withExtension().command(Start.class.getName()));
    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.output())
        .contains("Arraylane runs on Spark 4.0 to 4.3, but this is Spark 3.5.8.")
        .doesNotContain("LinkageError", "NoSuchMethod", "NoClassDef");
  }

  /** By reflection, since Spark 3's builder is not the class that this was compiled against. */
  public static final class Start {
    private Start() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
      System.setProperty("spark.master", "local");
      System.setProperty("spark.ui.enabled", "false");
      Object builder =
          Class.forName("org.apache.spark.sql.SparkSession").getMethod("builder").invoke(null);
      builder.getClass().getMethod("getOrCreate").invoke(builder);
    }
  }

  private static List<Class<?>> plus(List<Class<?>> suites, Class<?>... more) {
    return Stream.concat(suites.stream(), Stream.of(more)).toList();
  }

  private static CompletableFuture<String> startBriefly(Jvm jvm, List<Class<?>> suites) {
    return CompletableFuture.supplyAsync(() -> pass(jvm.withoutC2().with("-Drounds=3"), suites));
  }

  private static String pass(Jvm jvm, List<Class<?>> suites) {
    Stream<String> options =
        Stream.of("execute", "--disable-ansi-colors", "--details=summary", "--fail-if-no-tests");
    String[] arguments =
        Stream.concat(options, suites.stream().map(suite -> "--select-class=" + suite.getName()))
            .toArray(String[]::new);
    jvm.withJar()
        .compilingOnlyKernelsFully()
        .with(
            "-Xmx2g",
            "-Dmode=PARQUET_BATCHES",
            "-Dfiles=3",
            "-XX:+UseParallelGC",
            "-Darraylane.test.data=" + System.getProperty("arraylane.test.data", ""));
    return Commands.succeed(jvm.command("org.junit.platform.console.ConsoleLauncher", arguments));
  }
}
