package io.arraylane.interop;

import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkRuntimeException;
import org.apache.spark.sql.AnalysisException;

/** Spark errors with our text. Spark accepts only its own conditions, so these borrow two. */
public final class Errors {
  private static final String AT_A_ROW = "USER_RAISED_EXCEPTION";

  private Errors() {}

  /** An error at a row. Start the message with the function or column that it concerns. */
  public static SparkRuntimeException atRuntime(String message) {
    return new SparkRuntimeException(
        AT_A_ROW, Scala.map(Map.of("errorMessage", message)), null, new QueryContext[0], "");
  }

  /** Throws an {@link AnalysisException}, which javac takes for checked; write {@code throw}. */
  public static RuntimeException atAnalysis(String subject, String message) {
    return rethrow(
        new AnalysisException(
            "DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT",
            Scala.map(Map.of("sqlExpr", '"' + subject + '"', "msg", message, "hint", ""))));
  }

  /** Throws Spark's error with one more sentence in its message; write {@code throw}. */
  public static RuntimeException withAdvice(AnalysisException error, String sentence) {
    return rethrow(
        error.copy(
            error.message().replace(" SQLSTATE:", " " + sentence + " SQLSTATE:"),
            error.line(),
            error.startPosition(),
            error.cause(),
            error.errorClass(),
            error.messageParameters(),
            error.context()));
  }

  /** The message, if {@link #atAnalysis} made the error for this subject. */
  public static Optional<String> messageAbout(Throwable error, String subject) {
    return error instanceof AnalysisException refusal
            && ('"' + subject + '"').equals(refusal.getMessageParameters().get("sqlExpr"))
        ? Optional.ofNullable(refusal.getMessageParameters().get("msg"))
        : Optional.empty();
  }

  /** If {@link #atRuntime} made the error, throws its message as an error at analysis. */
  public static void rethrowIfOurs(Throwable error, String subject) {
    if (error instanceof SparkRuntimeException raised && raised.getCondition().equals(AT_A_ROW)) {
      throw atAnalysis(subject, raised.getMessageParameters().get("errorMessage"));
    }
  }

  /** An error that is to travel with a row, and may never be raised. */
  public static byte[] toBytes(Exception error) {
    error.setStackTrace(new StackTraceElement[0]);
    return SerializationUtils.serialize(error);
  }

  public static Throwable fromBytes(byte[] error) {
    return SerializationUtils.<Exception>deserialize(error).fillInStackTrace();
  }

  /** Throws {@code error} as it is, as Scala would; write {@code throw}. */
  @SuppressWarnings("unchecked")
  public static <E extends Throwable> RuntimeException rethrow(Throwable error) throws E {
    throw (E) error;
  }
}
