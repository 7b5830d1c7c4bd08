package io.arraylane.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/**
 * The command line of another JVM: one Spark, the test classes, and the packaged jar if asked for.
 */
public final class Jvm {
  public static final String FORMAT_EXTENSIONS =
      "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  private static final Pattern TEST_LIBRARY =
      Pattern.compile("junit|opentest4j|apiguardian|assertj|byte-buddy|duckdb|test-classes");

  private final List<String> classpath = new ArrayList<>();
  private final List<String> options =
      new ArrayList<>(List.of(JavaModuleOptions.defaultModuleOptionArray()));
  private Path home = Path.of(System.getProperty("java.home"));

  private Jvm(List<String> spark) {
    ownClasspath().filter(entry -> TEST_LIBRARY.matcher(entry).find()).forEach(classpath::add);
    classpath.addAll(spark);
    options.add("-Xmx1g");
  }

  /** With the Spark that the build uses. */
  public static Jvm sameSpark() {
    return new Jvm(
        ownClasspath()
            .filter(
                entry ->
                    entry.endsWith(".jar")
                        && !Path.of(entry).getFileName().toString().contains("arraylane"))
            .toList());
  }

  /**
   * Maven fetches it, and the plug-in, given as {@code group:artifact:version}, if there is one.
   */
  public static Jvm spark(String version, String... plugin) {
    Path list =
        Path.of(
                "target",
                "classpath-" + version + String.join("", plugin).replace(':', '-') + ".txt")
            .toAbsolutePath();
    List<String> maven =
        new ArrayList<>(
            List.of(
                "mvn",
                "-q",
                "-B",
                "-f",
                "runtime/pom.xml",
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath",
                "-Dspark=" + version,
                "-Dmdep.outputFile=" + list));
    for (String coordinates : plugin) {
      List<String> parts = List.of(coordinates.split(":", -1));
      maven.addAll(
          List.of(
              "-Dplugin.group=" + parts.get(0),
              "-Dplugin.artifact=" + parts.get(1),
              "-Dplugin.version=" + parts.get(2)));
    }
    try {
      if (!Files.exists(list)
          || !entries(Files.readString(list)).allMatch(jar -> Files.exists(Path.of(jar)))) {
        Commands.succeed(maven);
      }
      return new Jvm(entries(Files.readString(list)).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** With Delta, and with Iceberg's catalog {@code ice}, which still needs its warehouse. */
  public static Jvm withTableFormats() {
    return spark("4.1.2", "io.delta:delta-spark_4.1_2.13:4.4.1")
        .alongside(spark("4.1.2", "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0"))
        .with(
            "-Dspark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "-Dspark.sql.catalog.ice=org.apache.iceberg.spark.SparkCatalog",
            "-Dspark.sql.catalog.ice.type=hadoop");
  }

  /** With the S3A client of that Spark's Hadoop, for which the server is S3. */
  public static Jvm withS3(String version, String hadoopVersion, S3Server server) {
    return spark(version, "org.apache.hadoop:hadoop-aws:" + hadoopVersion)
        .with(server.s3aOptions());
  }

  /** The one jar that users get. */
  public static Path packagedJar() {
    return Path.of(
            "../spark-extension/target/arraylane-spark_2.13-"
                + System.getProperty("arraylane.version")
                + ".jar")
        .toAbsolutePath()
        .normalize();
  }

  /** With the plug-in of another as well. */
  public Jvm alongside(Jvm other) {
    other.classpath.stream().filter(jar -> !classpath.contains(jar)).forEach(classpath::add);
    return this;
  }

  public Jvm withJar() {
    classpath.add(0, packagedJar().toString());
    return this;
  }

  public Jvm withExtension() {
    return withJar().with("-Dspark.sql.extensions=io.arraylane.ArraylaneExtensions");
  }

  public Jvm with(String... more) {
    options.addAll(List.of(more));
    return this;
  }

  /** For a run of many small queries. */
  public Jvm compilingOnlyKernelsFully() {
    return reusingGeneratedCode()
        .with(
            "-XX:+UseTransparentHugePages",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-DisplayVMOutput",
            "-XX:CompilerDirectivesFile=compiler-directives.json");
  }

  /** For a short run that needs no SIMD, and would never repay C2's time. */
  public Jvm withoutC2() {
    return reusingGeneratedCode()
        .with(
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=240m",
            "-XX:+UseTransparentHugePages",
            "-XX:+UseParallelGC");
  }

  private Jvm reusingGeneratedCode() {
    TestSpark.REUSE_GENERATED_CODE.forEach((key, value) -> with("-D" + key + "=" + value));
    return this;
  }

  public Jvm withoutVectorModule() {
    options.removeIf(option -> option.contains("jdk.incubator.vector"));
    return this;
  }

  public Jvm on(Path javaHome) {
    home = javaHome;
    return this;
  }

  public List<String> command(String mainClass, String... arguments) {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
    command.addAll(options);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, classpath), mainClass));
    command.addAll(List.of(arguments));
    return command;
  }

  private static Stream<String> ownClasspath() {
    return entries(System.getProperty("java.class.path"));
  }

  private static Stream<String> entries(String classpath) {
    return Arrays.stream(classpath.strip().split(File.pathSeparator));
  }
}
