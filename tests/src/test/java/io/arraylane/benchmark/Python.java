package io.arraylane.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.arraylane.testing.Commands;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The process of {@code benchmark_peer.py}, which keeps its tables and results between calls. */
final class Python implements AutoCloseable {
  /** A peer's time, and a figure of its answer. */
  record Run(double seconds, double answer, String note) {}

  private static final String ENVIRONMENT = "target/benchmark-python";
  private static final String SOURCES = "src/test/python/";
  private static final ObjectMapper JSON = new ObjectMapper();

  private Process process;

  Run run(String function, Object... arguments) {
    return JSON.convertValue(call(function, arguments), Run.class);
  }

  JsonNode call(String function, Object... arguments) {
    List<Object> call = new ArrayList<>(List.of(function));
    call.addAll(List.of(arguments));
    try {
      if (process == null) {
        process = start();
      }
      Writer calls = process.outputWriter(StandardCharsets.UTF_8);
      calls.write(JSON.writeValueAsString(call) + "\n");
      calls.flush();
      BufferedReader results = process.inputReader(StandardCharsets.UTF_8);
      String line = results.readLine();
      if (line == null) {
        throw new IllegalStateException("Python died in " + function);
      }
      JsonNode reply = parse(line);
      if (reply.has("error")) {
        throw new IllegalStateException(reply.get("error").asText());
      }
      return reply.get("result");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Spark prints a list of numbers as JSON does. */
  static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Process start() throws IOException {
    String python = ENVIRONMENT + "/bin/python";
    if (!Files.exists(Path.of(python))) {
      Commands.succeed(List.of("python3", "-m", "venv", ENVIRONMENT));
    }
    Commands.succeed(
        List.of(
            python, "-m", "pip", "install", "-q", "-r", SOURCES + "benchmark-requirements.txt"));
    return Commands.builder(List.of(python, "-B", SOURCES + "benchmark_peer.py"))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.getOutputStream().close();
      process.onExit().join();
    }
  }
}
