package io.arraylane.testing;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The files that this JVM has open, on Linux. */
public final class OpenFiles {
  private OpenFiles() {}

  public static List<Path> under(Path folder) throws IOException {
    List<Path> open = new ArrayList<>();
    try (DirectoryStream<Path> handles = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path handle : handles) {
        try {
          open.add(Files.readSymbolicLink(handle));
        } catch (NoSuchFileException closedMeanwhile) {
          // Then it is not open.
        }
      }
    }
    return open.stream().filter(file -> file.startsWith(folder)).toList();
  }
}
