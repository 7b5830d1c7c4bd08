package io.arraylane.shim;

import io.arraylane.interop.Errors;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ClassUtils;
import scala.Product;

/**
 * Reaches by name into classes that the jar is not compiled against, or that differ by version. Too
 * slow for each row.
 */
final class Members {
  private Members() {}

  private interface Access {
    Object get() throws ReflectiveOperationException;
  }

  /** What a method returns, or nothing if the target should answer. */
  interface Answers {
    Optional<Object> to(Object proxy, String method, Object[] arguments);
  }

  /** Whether the value is of that class or of a subclass. */
  static boolean isA(Object value, String className) {
    for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(className)) {
        return true;
      }
    }
    return false;
  }

  static boolean has(Class<?> owner, String name) {
    return Arrays.stream(owner.getMethods()).anyMatch(method -> method.getName().equals(name));
  }

  /** Throws what the method throws. */
  static Object call(Object target, String method, Object... arguments) {
    Class<?> type = target.getClass();
    return access(
        () -> accepting(type.getMethods(), type, method, arguments).invoke(target, arguments));
  }

  static Object callStatic(Class<?> owner, String method, Object... arguments) {
    return access(
        () -> accepting(owner.getMethods(), owner, method, arguments).invoke(null, arguments));
  }

  /** The target under all its interfaces, but for the methods that are answered by their names. */
  static Object overriding(Object target, Answers answers) {
    return Proxy.newProxyInstance(
        target.getClass().getClassLoader(),
        ClassUtils.getAllInterfaces(target.getClass()).stream()
            .filter(each -> Modifier.isPublic(each.getModifiers()))
            .toArray(Class<?>[]::new),
        (proxy, method, arguments) ->
            method.getName().equals("equals")
                ? proxy == arguments[0]
                : answers
                    .to(proxy, method.getName(), arguments)
                    .orElseGet(() -> access(() -> method.invoke(target, arguments))));
  }

  /** A private field. */
  static Object read(Object target, Class<?> owner, String name) {
    return access(
        () -> {
          Field field = owner.getDeclaredField(name);
          field.setAccessible(true);
          return field.get(target);
        });
  }

  /** Sets a private field of the target's own class, even a final one. */
  static void write(Object target, String name, Object value) {
    access(
        () -> {
          Field field = target.getClass().getDeclaredField(name);
          field.setAccessible(true);
          field.set(target, value);
          return target;
        });
  }

  /** A private method of the target's class or of a superclass. Nothing if there is none. */
  static Optional<Object> callPrivate(Object target, String method, Object... arguments) {
    for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
      Method[] declared = type.getDeclaredMethods();
      if (Arrays.stream(declared).anyMatch(each -> each.getName().equals(method))) {
        Method found = accepting(declared, type, method, arguments);
        return Optional.of(access(() -> found.invoke(target, arguments)));
      }
    }
    return Optional.empty();
  }

  /** A class from the library that {@code neighbour} is from. */
  static Class<?> load(Object neighbour, String className) {
    return (Class<?>)
        access(() -> Class.forName(className, true, neighbour.getClass().getClassLoader()));
  }

  /** An instance of a class from the library that {@code neighbour} is from. */
  static Object create(Object neighbour, String className, Object... arguments) {
    return access(
        () -> {
          Class<?> type = load(neighbour, className);
          return accepting(type.getDeclaredConstructors(), type, className, arguments)
              .newInstance(arguments);
        });
  }

  /** A copy of an instance of a case class, with another value in one field. */
  static Object copy(Object original, String field, Object value) {
    Product product = (Product) original;
    Object[] fields = new Object[product.productArity()];
    Arrays.setAll(fields, product::productElement);
    int index =
        IntStream.range(0, fields.length)
            .filter(i -> product.productElementName(i).equals(field))
            .findFirst()
            .orElseThrow(() -> unknown(original.getClass(), field));
    fields[index] = value;
    return create(original, original.getClass().getName(), fields);
  }

  private static <M extends Executable> M accepting(
      M[] members, Class<?> owner, String name, Object[] arguments) {
    Class<?>[] types = ClassUtils.toClass(arguments);
    return Arrays.stream(members)
        .filter(member -> member.getName().equals(name))
        .filter(AccessibleObject::trySetAccessible)
        .filter(member -> ClassUtils.isAssignable(types, member.getParameterTypes(), true))
        .findFirst()
        .orElseThrow(() -> unknown(owner, name));
  }

  private static Object access(Access access) {
    try {
      return access.get();
    } catch (InvocationTargetException e) {
      throw Errors.rethrow(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Arraylane does not know this version of a library: " + e, e);
    }
  }

  private static LinkageError unknown(Class<?> owner, String member) {
    return new LinkageError(
        "Arraylane does not know this version of %s, which has no such %s"
            .formatted(owner.getName(), member));
  }
}
