package io.arraylane.type.text;

/** Text that is no list of the wanted type. The message says what was expected, and where. */
public final class MalformedText extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean isCutShort;

  MalformedText(String message, boolean isCutShort) {
    super(message, null, false, false);
    this.isCutShort = isCutShort;
  }

  /** Whether its writer left elements out, and so will have left them out of every row. */
  public boolean isCutShort() {
    return isCutShort;
  }
}
