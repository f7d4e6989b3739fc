import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Types;

/**
 * Iceberg commits by comparing a table's property, and Derby cannot compare a CLOB. This makes the
 * column its longest VARCHAR, in one transaction. It changes nothing if a value would not fit.
 */
public final class FitForIceberg {
  private static final int LONGEST = 32672;

  public static void main(String[] arguments) throws Exception {
    Class.forName("org.apache.derby.jdbc.EmbeddedDriver");
    try (Connection derby = DriverManager.getConnection("jdbc:derby:" + arguments[0]);
        Statement sql = derby.createStatement()) {
      ResultSet longest = sql.executeQuery(
          "SELECT PARAM_VALUE FROM TABLE_PARAMS WHERE LENGTH(PARAM_VALUE) > " + LONGEST);
      if (longest.getMetaData().getColumnType(1) != Types.CLOB) {
        return;
      }
      if (longest.next()) {
        System.out.println("WARN A table's property has over " + LONGEST + " characters, so "
            + "Iceberg cannot commit to this metastore. Shorten it, and start the cluster again.");
        return;
      }
      longest.close();
      derby.setAutoCommit(false);
      sql.execute("ALTER TABLE TABLE_PARAMS ADD COLUMN FITTED VARCHAR(" + LONGEST + ")");
      sql.execute("UPDATE TABLE_PARAMS SET FITTED = PARAM_VALUE");
      sql.execute("ALTER TABLE TABLE_PARAMS DROP COLUMN PARAM_VALUE");
      sql.execute("RENAME COLUMN TABLE_PARAMS.FITTED TO PARAM_VALUE");
      derby.commit();
    }
  }
}
