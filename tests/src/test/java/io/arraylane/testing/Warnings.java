package io.arraylane.testing;

import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;

/** Captures the log. */
public final class Warnings {
  private Warnings() {}

  /** The lines that are logged at WARN or above while the work runs. */
  public static List<String> during(Runnable work) {
    StringWriter log = new StringWriter();
    Logger root = (Logger) LogManager.getRootLogger();
    Appender appender = WriterAppender.newBuilder().setName("captured").setTarget(log).build();
    Level level = root.getLevel();
    appender.start();
    root.addAppender(appender);
    Configurator.setRootLevel(Level.WARN);
    try {
      work.run();
    } finally {
      Configurator.setRootLevel(level);
      root.removeAppender(appender);
    }
    return log.toString().lines().toList();
  }
}
