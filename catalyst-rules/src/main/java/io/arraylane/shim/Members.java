package io.arraylane.shim;

import io.arraylane.interop.Errors;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Calls the public methods that some Sparks lack. Too slow for each row. */
final class Members {
  private Members() {}

  static boolean has(Class<?> owner, String name) {
    return Arrays.stream(owner.getMethods()).anyMatch(method -> method.getName().equals(name));
  }

  /** Throws what the method throws. */
  static Object call(Object target, String name, Object... arguments) {
    try {
      for (Method method : target.getClass().getMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          return method.invoke(target, arguments);
        }
      }
      throw new NoSuchMethodException(name);
    } catch (InvocationTargetException e) {
      throw Errors.rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "Arraylane does not know this Spark's " + target.getClass().getSimpleName(), e);
    }
  }
}
