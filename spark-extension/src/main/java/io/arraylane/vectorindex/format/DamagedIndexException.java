package io.arraylane.vectorindex.format;

import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A file of an index is gone, unreadable, or not what was written. The table is not affected. */
public final class DamagedIndexException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  DamagedIndexException(String file, String fault) {
    super("%s %s".formatted(file, fault));
  }

  /** It keeps only the cause's text. An error that cannot be serialized never leaves its task. */
  DamagedIndexException(String file, Exception cause) {
    super("%s cannot be read (%s)".formatted(file, cause));
  }

  /** The one among the error's causes, as when it has failed a job. */
  public static Optional<DamagedIndexException> in(Throwable error) {
    return Optional.ofNullable(ExceptionUtils.throwableOfType(error, DamagedIndexException.class));
  }
}
