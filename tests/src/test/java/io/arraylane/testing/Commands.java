package io.arraylane.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs other programs. */
public final class Commands {
  private static final int TIMEOUT_MINUTES = 15;

  /** {@code output} holds both streams. */
  public record Outcome(int exitCode, String output) {}

  private Commands() {}

  public static ProcessBuilder builder(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return builder;
  }

  public static Outcome run(List<String> command) {
    try {
      Path log = Files.createTempFile("arraylane", ".log");
      Process process =
          builder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
      try {
        boolean ended = process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES);
        return new Outcome(ended ? process.exitValue() : -1, Files.readString(log));
      } finally {
        process.destroyForcibly();
        Files.delete(log);
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The output of a command that must exit with 0. */
  public static String succeed(List<String> command) {
    Outcome outcome = run(command);
    if (outcome.exitCode() != 0) {
      throw new AssertionError(
          "%s exited with %d:%n%s".formatted(command.get(0), outcome.exitCode(), outcome.output()));
    }
    return outcome.output();
  }
}
