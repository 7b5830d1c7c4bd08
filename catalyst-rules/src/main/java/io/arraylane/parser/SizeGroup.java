package io.arraylane.parser;

import io.arraylane.shim.Parsers;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;

/**
 * A stretch of SQL that Spark's grammar lacks: {@code [3]}, {@code []}, or the {@code , 3} of
 * {@code ARRAY<INT, 3>}. Positions count code points, as the lexer does.
 *
 * @param anchor where the last token of the type that it belongs to starts
 * @param size null for {@code []}
 */
record SizeGroup(int anchor, int start, int stop, BigInteger size, boolean isBracket) {
  /** Every stretch that is one of ours if its anchor ends a type. Only a parse can tell. */
  static List<SizeGroup> candidates(List<Token> all) {
    List<Token> tokens =
        all.stream().filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL).toList();
    List<SizeGroup> groups = new ArrayList<>();
    Deque<Integer> openTypes = new ArrayDeque<>();
    for (int at = 1; at < tokens.size(); at++) {
      Token token = tokens.get(at);
      Token previous = tokens.get(at - 1);
      if (is(token, "<")
          && (is(previous, "ARRAY") || is(previous, "MAP") || is(previous, "STRUCT"))) {
        openTypes.push(at - 1);
      } else if (is(token, ">")) {
        openTypes.poll();
      } else if (is(token, ",")
          && !openTypes.isEmpty()
          && is(tokens.get(openTypes.peek()), "ARRAY")) {
        int end = endOfInteger(tokens, at + 1);
        if (end > at + 1 && is(tokens.get(end), ">")) {
          groups.add(
              new SizeGroup(
                  tokens.get(end).getStartIndex(),
                  token.getStartIndex(),
                  tokens.get(end - 1).getStopIndex(),
                  integer(tokens, at + 1, end),
                  false));
        }
      } else if (is(token, "[")) {
        int end = endOfInteger(tokens, at + 1);
        SizeGroup last = groups.isEmpty() ? null : groups.get(groups.size() - 1);
        boolean chained = last != null && last.isBracket && last.stop == previous.getStopIndex();
        if (is(tokens.get(end), "]") && (chained || mayEndAType(tokens, at - 1))) {
          groups.add(
              new SizeGroup(
                  chained ? last.anchor : previous.getStartIndex(),
                  token.getStartIndex(),
                  tokens.get(end).getStopIndex(),
                  integer(tokens, at + 1, end),
                  true));
        }
      }
    }
    return groups;
  }

  /** Spares most subscripts, such as {@code v[0]} and {@code split(s, ',')[1]}, a second parse. */
  private static boolean mayEndAType(List<Token> tokens, int at) {
    if (is(tokens.get(at), ")")) {
      int open = at;
      while (open > 1 && at - open < 4 && !is(tokens.get(open), "(")) {
        open--;
      }
      return open > 0 && is(tokens.get(open), "(") && !Parsers.isName(tokens.get(open - 1));
    }
    return !Parsers.isName(tokens.get(at)) || (at > 0 && is(tokens.get(at - 1), "COLLATE"));
  }

  private static int endOfInteger(List<Token> tokens, int from) {
    int digits = is(tokens.get(from), "-") ? from + 1 : from;
    return Parsers.isInteger(tokens.get(digits)) ? digits + 1 : from;
  }

  private static BigInteger integer(List<Token> tokens, int from, int end) {
    return from == end
        ? null
        : new BigInteger(
            tokens.subList(from, end).stream().map(Token::getText).collect(Collectors.joining()));
  }

  private static boolean is(Token token, String text) {
    return token.getText().equalsIgnoreCase(text);
  }
}
