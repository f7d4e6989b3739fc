import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.security.HiveAuthenticationProvider;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerImpl;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzPluginException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzSessionContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveMetastoreClientFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HivePrivilegeObject;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.DummyHiveAuthorizationValidator;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAccessControllerWrapper;

/** Stands in for Ranger. It filters the rows of a table `filtered`, and masks a column of a table `masked`. */
public final class FiltersAndMasks implements HiveAuthorizerFactory {
  @Override
  public HiveAuthorizer createHiveAuthorizer(HiveMetastoreClientFactory clients, HiveConf conf,
      HiveAuthenticationProvider users, HiveAuthzSessionContext session) throws HiveAuthzPluginException {
    SQLStdHiveAccessControllerWrapper grants = new SQLStdHiveAccessControllerWrapper(clients, conf, users, session);
    return new HiveAuthorizerImpl(grants, new DummyHiveAuthorizationValidator()) {
      @Override
      public void applyAuthorizationConfigPolicy(HiveConf unchanged) {}

      @Override
      public boolean needTransform() {
        return true;
      }

      @Override
      public List<HivePrivilegeObject> applyRowFilterAndColumnMasking(
          HiveAuthzContext context, List<HivePrivilegeObject> tables) {
        List<HivePrivilegeObject> changed = new ArrayList<>();
        for (HivePrivilegeObject table : tables) {
          boolean isMasked = table.getObjectName().equals("masked");
          List<String> cells = new ArrayList<>();
          table.getColumns().forEach(name -> cells.add(isMasked && name.equals("secret") ? "mask(secret)" : name));
          table.setCellValueTransformers(cells);
          table.setRowFilterExpression(isMasked ? null : "n > 1");
          if (isMasked || table.getObjectName().equals("filtered")) {
            changed.add(table);
          }
        }
        return changed;
      }
    };
  }
}
