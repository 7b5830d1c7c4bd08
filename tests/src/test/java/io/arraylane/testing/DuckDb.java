package io.arraylane.testing;

import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** DuckDB, as an oracle and as a peer. */
public final class DuckDb {
  private DuckDb() {}

  public static Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:duckdb:");
  }

  /** Rows as {@link TestSpark#lines} prints them. */
  public static List<String> lines(Connection connection, String sql) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          Object[] cells = new Object[rows.getMetaData().getColumnCount()];
          for (int i = 0; i < cells.length; i++) {
            cells[i] = rows.getObject(i + 1);
          }
          lines.add(join(cells, " | "));
        }
      }
    }
    return lines;
  }

  private static String join(Object[] cells, String separator) throws SQLException {
    StringJoiner text = new StringJoiner(separator);
    for (Object cell : cells) {
      if (cell instanceof Array list) {
        text.add("[" + join((Object[]) list.getArray(), ", ") + "]");
      } else if (cell instanceof Struct struct) {
        text.add("{" + join(struct.getAttributes(), ", ") + "}");
      } else {
        text.add(cell == null ? "NULL" : cell.toString());
      }
    }
    return text.toString();
  }
}
