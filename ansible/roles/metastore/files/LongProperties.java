import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;

/**
 * Earlier releases made Derby's column of table properties a VARCHAR, which limits their length.
 * This makes it Hive's CLOB again, in one transaction.
 */
final class LongProperties {
  static void restore(String url) throws SQLException {
    if (!url.startsWith("jdbc:derby:")) {
      return;
    }
    try (Connection derby = DriverManager.getConnection(url); Statement sql = derby.createStatement()) {
      try (ResultSet values = sql.executeQuery("SELECT PARAM_VALUE FROM TABLE_PARAMS")) {
        if (values.getMetaData().getColumnType(1) == Types.CLOB) {
          return;
        }
      }
      derby.setAutoCommit(false);
      sql.execute("ALTER TABLE TABLE_PARAMS ADD COLUMN RESTORED CLOB");
      sql.execute("UPDATE TABLE_PARAMS SET RESTORED = PARAM_VALUE");
      sql.execute("ALTER TABLE TABLE_PARAMS DROP COLUMN PARAM_VALUE");
      sql.execute("RENAME COLUMN TABLE_PARAMS.RESTORED TO PARAM_VALUE");
      derby.commit();
    }
  }
}
