package io.arraylane;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final List<String> CORE =
      List.of(
          "kernel",
          "vector",
          "eval",
          "function.scalar",
          "function.list",
          "function.metric",
          "lambda",
          "search",
          "index",
          "cluster");
  private static final List<String> CATALYST =
      List.of(
          "interop",
          "shim",
          "config",
          "type",
          "type.stored",
          "type.text",
          "function.argument",
          "function.value",
          "function",
          "function.cast",
          "function.array",
          "function.higherorder",
          "function.embedding",
          "function.join",
          "function.catalogue",
          "plan",
          "parser",
          "analysis.size",
          "analysis.storage",
          "analysis.order",
          "analysis.advice",
          "analysis.registry",
          "optimizer");
  private static final List<String> EXTENSION =
      List.of(
          "batch",
          "lowering",
          "parquet.io",
          "parquet.decode",
          "parquet.scan",
          "parquet.write",
          "exec",
          "shuffle",
          "join.plan",
          "join.run",
          "join.cell",
          "join",
          "clustering",
          "aggregate",
          "vectorindex.format",
          "vectorindex.table",
          "vectorindex.build",
          "vectorindex.search",
          "dedup",
          "call",
          "planning");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(place -> !place.contains("test-classes"))
          .importPackages("io.arraylane");

  @Test
  void aPackageUsesOnlyThoseBeforeIt() {
    List<String> order =
        new ArrayList<>(
            Stream.of(CORE, CATALYST, EXTENSION)
                .flatMap(List::stream)
                .map("io.arraylane."::concat)
                .toList());
    order.addAll(List.of("io.arraylane", "io.arraylane.examples"));
    assertThat(PRODUCT.stream().map(JavaClass::getPackageName).distinct())
        .containsExactlyInAnyOrderElementsOf(order);
    for (int i = 0; i + 1 < order.size(); i++) {
      String[] later = order.subList(i + 1, order.size()).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(order.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(PRODUCT);
    }
  }

  @Test
  void theCoreKnowsNoSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(CORE))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache..", "scala..")
        .check(PRODUCT);
  }

  @Test
  void onlyKernelsUseTheIncubatorModule() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.arraylane.kernel")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator..")
        .check(PRODUCT);
  }

  @Test
  void examplesUseOnlyThePublicApi() {
    String[] internal =
        packages(Stream.of(CORE, CATALYST, EXTENSION).flatMap(List::stream).toList());
    noClasses()
        .that()
        .resideInAPackage("io.arraylane.examples")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(internal)
        .check(PRODUCT);
  }

  private static String[] packages(List<String> names) {
    return names.stream().map("io.arraylane."::concat).toArray(String[]::new);
  }
}
