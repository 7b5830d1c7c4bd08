package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.kernel.Simd;
import io.arraylane.testing.TestSpark;
import java.lang.reflect.Modifier;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassVisitor;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;
import org.junit.jupiter.api.Test;

/**
 * Whatever the jar refers to is in the Spark and JDK that run it, even on a path that no test
 * takes.
 */
class LinkageTest {

  private final Set<String> missing = new TreeSet<>();

  @Test
  void everyReferenceResolves() throws Exception {
    Path code =
        Path.of(Arraylane.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code);
        Stream<Path> files = Files.walk(jar == null ? code : jar.getPath("/"))) {
      List<Path> classes =
          files
              .filter(
                  file ->
                      file.toString().endsWith(".class")
                          && !file.toString()
                              .matches(".*(Test|/testing/|/benchmark/|/examples/).*"))
              .toList();
      assertThat(classes).hasSizeGreaterThan(30);
      for (Path file : classes) {
        ClassReader reader = new ClassReader(Files.readAllBytes(file));
        boolean isNeverLoaded =
            (Simd.obstacle().isPresent() && reader.getClassName().matches(".*/Simd.+"))
                || (!TestSpark.isAtLeast("4.1")
                    && reader.getClassName().endsWith("/ParameterizedTypeSyntax"));
        if (!isNeverLoaded) {
          checkAbstractMethods(load(reader.getClassName()));
          reader.accept(new References(), 0);
        }
      }
    }
    assertThat(missing).isEmpty();
  }

  private final class References extends ClassVisitor {
    References() {
      super(Opcodes.ASM9);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String caller, String type, String signature, String[] exceptions) {
      return new MethodVisitor(Opcodes.ASM9) {
        @Override
        public void visitMethodInsn(
            int opcode, String owner, String name, String descriptor, boolean isInterface) {
          Class<?> target = owner.matches("\\[.*|java/.*|io/arraylane/.*") ? null : load(owner);
          if (target != null
              && (target.isInterface() != isInterface
                  || members(target).noneMatch((name + descriptor)::equals))) {
            missing.add(owner + "." + name + descriptor);
          }
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
          load(type);
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
          load(owner);
        }

        @Override
        public void visitLdcInsn(Object constant) {
          if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
            load(type.getInternalName());
          }
        }
      };
    }
  }

  private void checkAbstractMethods(Class<?> type) {
    if (type != null && !Modifier.isAbstract(type.getModifiers())) {
      Arrays.stream(type.getMethods())
          .filter(
              method ->
                  Modifier.isAbstract(method.getModifiers())
                      && !method.getName().equals("splitStatements"))
          .forEach(method -> missing.add(type.getName() + " does not implement " + method));
    }
  }

  private static Stream<String> members(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(
            Stream.ofNullable(type.isInterface() ? Object.class : type.getSuperclass()),
            Arrays.stream(type.getInterfaces()));
    return Stream.of(
            Arrays.stream(type.getDeclaredConstructors())
                .map(each -> "<init>" + Type.getConstructorDescriptor(each)),
            Arrays.stream(type.getDeclaredMethods())
                .map(each -> each.getName() + Type.getMethodDescriptor(each)),
            parents.flatMap(LinkageTest::members).filter(member -> !member.startsWith("<init>")))
        .flatMap(members -> members);
  }

  private Class<?> load(String internalName) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, getClass().getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      missing.add(e.toString());
      return null;
    }
  }
}
