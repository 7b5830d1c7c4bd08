package io.arraylane.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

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
    String lastTier = flag("TieredStopAtLevel");
    if (lastTier.isEmpty()) {
      return "this JVM is not HotSpot. Use an OpenJDK build";
    }
    boolean stopsEarly = flag("TieredCompilation").equals("true") && Integer.parseInt(lastTier) < 4;
    if (stopsEarly || flag("UseCompiler").equals("false")) {
      return "the C2 compiler is off. Start the JVM without -XX:TieredStopAtLevel and -Xint";
    }
    if (preferredBits() < MIN_BITS) {
      return "SIMD registers are under 128 bits. Start the JVM without -XX:MaxVectorSize";
    }
    return null;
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
