package io.arraylane.parser;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizeGroupTest {
  /** Each group is given as its own text and its size. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          X::FLOAT[3]                        # [3]=3
          X::INT[2][][4]                     # [2]=2 []=null [4]=4
          X::DECIMAL(3, 1)[2]                # [2]=2
          X::STRING COLLATE UTF8_LCASE[2]    # [2]=2
          X::INT[ /* N */ 2 ]                # [ /* N */ 2 ]=2
          X::ARRAY<INT, 3>                   # , 3=3
          X::ARRAY<MAP<INT, INT[1]>, 2>[5]   # [1]=1 , 2=2 [5]=5
          X::ARRAY<ARRAY<INT, 1>, 2>         # , 1=1 , 2=2
          X::INT[-1]                         # [-1]=-1
          X::INT[99999999999999999999]       # [99999999999999999999]=99999999999999999999
          """)
  void findsWhatMayBeASize(String sql, String groups) {
    assertThat(
            candidates(sql).stream()
                .map(group -> sql.substring(group.start(), group.stop() + 1) + "=" + group.size())
                .collect(Collectors.joining(" ")))
        .isEqualTo(groups);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "V[0]",
        "`FLOAT`[0]",
        "F(V)[1]",
        "X::INT[N]",
        "X::INT[1 + 1]",
        "X::INT[1.5]",
        "'X::INT[3]' -- X::INT[3]",
        "X::MAP<INT, 3>",
        "F(A < B, 3 > C)",
        "X::INT[",
        "X::ARRAY<INT,",
        "X::INT[-"
      })
  void passesOverSubscriptsStringsAndUnfinishedText(String sql) {
    assertThat(candidates(sql)).isEmpty();
  }

  @Test
  void chainedBracketsBelongToOneType() {
    assertThat(candidates("INT[2][3], ARRAY<INT, 4>"))
        .containsExactly(
            new SizeGroup(0, 3, 5, BigInteger.TWO, true),
            new SizeGroup(0, 6, 8, BigInteger.valueOf(3), true),
            new SizeGroup(23, 20, 22, BigInteger.valueOf(4), false));
  }

  @Test
  void positionsCountCodePoints() {
    assertThat(candidates("'😀'::INT[2]"))
        .containsExactly(new SizeGroup(5, 8, 10, BigInteger.TWO, true));
  }

  /** Spark's lexer knows keywords only in upper case. */
  private static List<SizeGroup> candidates(String upperCase) {
    CommonTokenStream tokens =
        new CommonTokenStream(new SqlBaseLexer(CharStreams.fromString(upperCase)));
    tokens.fill();
    return SizeGroup.candidates(tokens.getTokens());
  }
}
