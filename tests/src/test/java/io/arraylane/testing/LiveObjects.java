package io.arraylane.testing;

import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What this JVM's heap holds after a full collection: its size, and our instances by class. */
public record LiveObjects(long bytes, Map<String, Long> ours) {
  // As in "  12:   3400   81600  io.arraylane.vector.Buffer": rank, instances, bytes, class.
  private static final Pattern LINE = Pattern.compile("\\d+: +(\\d+) +(\\d+) +(\\S+)");

  public static LiveObjects count() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    long bytes = 0;
    Map<String, Long> ours = new TreeMap<>();
    for (Matcher line = LINE.matcher(histogram.toString()); line.find(); ) {
      bytes += Long.parseLong(line.group(2));
      if (line.group(3).startsWith("io.arraylane.")) {
        ours.merge(line.group(3), Long.parseLong(line.group(1)), Long::sum);
      }
    }
    return new LiveObjects(bytes, ours);
  }

  /** Our classes that have gained at least so many instances, and how many. */
  public Map<String, Long> gainedSince(LiveObjects before, int least) {
    Map<String, Long> gained = new TreeMap<>(ours);
    gained.replaceAll((name, count) -> count - before.ours.getOrDefault(name, 0L));
    gained.values().removeIf(count -> count < least);
    return gained;
  }
}
