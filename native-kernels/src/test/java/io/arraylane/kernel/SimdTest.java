package io.arraylane.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimdTest {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "TieredStopAtLevel", "4",
          "TieredCompilation", "true",
          "UseCompiler", "true",
          "CompilationMode", "default");

  @ParameterizedTest
  @CsvSource({
    "TieredStopAtLevel, '', not HotSpot",
    "TieredStopAtLevel, 3, C2 compiler is off",
    "UseCompiler, false, C2 compiler is off",
    "CompilationMode, quick-only, C2 compiler is off",
    "UseJVMCICompiler, true, Graal",
    "EnableVectorSupport, false, -XX:-EnableVectorSupport"
  })
  void theVectorApiIsRefusedWhereItWouldBeEmulated(String flag, String value, String reason) {
    assertThat(obstacle(flag, value)).get().asString().contains(reason);
  }

  @ParameterizedTest
  @CsvSource({"CompilationMode, high-only", "TieredCompilation, false", "UseJVMCICompiler, false"})
  void c2IsEnough(String flag, String value) {
    assertThat(obstacle(flag, value)).isEmpty();
  }

  @Test
  void aJvmThatActsAsAClientHasNoC2() {
    assertThat(
            Simd.compilerObstacle(
                name -> DEFAULTS.getOrDefault(name, ""), "mixed mode, emulated-client"))
        .get()
        .asString()
        .contains("C2 compiler is off");
  }

  private static Optional<String> obstacle(String flag, String value) {
    Map<String, String> flags = new HashMap<>(DEFAULTS);
    flags.put(flag, value);
    return Simd.compilerObstacle(name -> flags.getOrDefault(name, ""), "mixed mode");
  }
}
