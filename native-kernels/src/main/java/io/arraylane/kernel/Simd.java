package io.arraylane.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Whether this JVM runs the Vector API as machine code. Decided once, without linking to it. */
public final class Simd {
  private static final String MODULE = "jdk.incubator.vector";
  private static final int MIN_BITS = 128;

  private static final Optional<String> OBSTACLE = findObstacle();

  /** Without the instruction, a fused multiply-add is emulated with BigDecimal. */
  static final boolean HAS_FMA = OBSTACLE.isEmpty() && flag("UseFMA").equals("true");

  private Simd() {}

  /** Why kernels are scalar here and how to mend it, or nothing if they are SIMD. */
  public static Optional<String> obstacle() {
    return OBSTACLE;
  }

  /** The width of a SIMD register, or 0 if kernels are scalar. */
  public static int bits() {
    return OBSTACLE.isEmpty() ? preferredBits() : 0;
  }

  /** The class {@code Simd<contract>} of this package where it can run, else {@code scalar}. */
  static <T> T loadOr(Class<T> contract, T scalar) {
    if (OBSTACLE.isPresent()) {
      return scalar;
    }
    try {
      String name = contract.getPackageName() + ".Simd" + contract.getSimpleName();
      return contract.cast(Class.forName(name).getDeclaredConstructor().newInstance());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The Arraylane jar is incomplete", e);
    }
  }

  private static Optional<String> findObstacle() {
    Optional<String> found = Optional.ofNullable(describeObstacle());
    found.ifPresent(
        why ->
            System.getLogger(Simd.class.getName())
                .log(System.Logger.Level.WARNING, "Arraylane runs scalar kernels: " + why));
    return found;
  }

  private static String describeObstacle() {
    if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
      return "the vector module is not loaded. Start the JVM with --add-modules=" + MODULE;
    }
    return compilerObstacle(Simd::flag, System.getProperty("java.vm.info", ""))
        .orElseGet(
            () ->
                preferredBits() < MIN_BITS
                    ? "SIMD registers are under 128 bits. Start the JVM without -XX:MaxVectorSize"
                    : null);
  }

  /** Only C2 is trusted to compile the Vector API. Emulated, it is ten times slower than scalar. */
  static Optional<String> compilerObstacle(UnaryOperator<String> flags, String vmInfo) {
    String lastTier = flags.apply("TieredStopAtLevel");
    if (lastTier.isEmpty()) {
      return Optional.of("this JVM is not HotSpot. Use an OpenJDK build");
    }

    if ((flags.apply("TieredCompilation").equals("true") && Integer.parseInt(lastTier) < 4)
        || flags.apply("UseCompiler").equals("false")
        || flags.apply("CompilationMode").equals("quick-only")
        // Where the JVM chooses that mode itself, no flag shows it.
        || vmInfo.contains("emulated-client")) {
      return Optional.of(
          "the C2 compiler is off. Start the JVM without -XX:TieredStopAtLevel, -XX:CompilationMode, -XX:+NeverActAsServerClassMachine and -Xint");
    } else if (flags.apply("UseJVMCICompiler").equals("true")) {
      return Optional.of(
          "the Graal compiler stands in for C2. Start the JVM with -XX:-UseJVMCICompiler");
    } else if (flags.apply("EnableVectorSupport").equals("false")) {
      return Optional.of(
          "C2's vector support is off. Start the JVM without -XX:-EnableVectorSupport");
    }
    return Optional.empty();
  }

  private static int preferredBits() {
    try {
      Class<?> shape = Class.forName(MODULE + ".VectorShape");
      Object preferred = shape.getMethod("preferredShape").invoke(null);
      return (int) shape.getMethod("vectorBitSize").invoke(preferred);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JDK's vector module has an unknown shape", e);
    }
  }

  /** A HotSpot flag, or "" on a JVM that does not have it. */
  private static String flag(String name) {
    try {
      return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .getVMOption(name)
          .getValue();
    } catch (IllegalArgumentException noSuchFlag) {
      return "";
    }
  }
}
