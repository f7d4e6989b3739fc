import javax.jdo.Query;
import org.apache.hadoop.hive.metastore.ObjectStore;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Iceberg commits by replacing a table's property only if it still has the expected value. Hive's
 * own statement for that compares a CLOB, which Derby cannot do.
 */
public final class StoreForIceberg extends ObjectStore {
  private static final String REPLACE = "UPDATE \"TABLE_PARAMS\" SET \"PARAM_VALUE\" = ?"
      + " WHERE \"TBL_ID\" = ? AND \"PARAM_KEY\" = ? AND CAST(\"PARAM_VALUE\" AS VARCHAR(32672)) = ?";

  /** Hive calls this inside the transaction that alters the table. */
  @Override
  public long updateParameterWithExpectedValue(Table table, String key, String expected, String value) {
    Query<?> replace = getPersistenceManager().newQuery("javax.jdo.query.SQL", REPLACE);
    try {
      return (Long) replace.executeWithArray(value, table.getId(), key, expected);
    } finally {
      replace.closeAll();
    }
  }
}
