import java.io.IOException;
import java.net.Socket;
import org.apache.hadoop.hive.common.LogUtils;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hive.service.server.HiveServer2;

/**
 * HiveServer2, and in the same process the metastore's Thrift server, which Trino needs.
 *
 * For ALTER TABLE ... COMPACT, HiveServer2 goes to the metastore's database itself, and only one
 * process can open Derby.
 */
public final class HiveWithMetastore {
  public static void main(String[] arguments) throws Exception {
    LogUtils.initHiveLog4j();
    HiveConf settings = new HiveConf();
    String host = MetastoreConf.getVar(settings, ConfVars.THRIFT_BIND_HOST);
    int port = MetastoreConf.getIntVar(settings, ConfVars.SERVER_PORT);
    settings.set(ConfVars.THRIFT_URIS.getHiveName(), ""); // or it would be its own client
    MetastoreConf.setVar(settings, ConfVars.RAW_STORE_IMPL, StoreForIceberg.class.getName());

    LongProperties.restore(MetastoreConf.getVar(settings, ConfVars.CONNECT_URL_KEY));
    new Thread(() -> serve(port, settings), "metastore").start();
    while (!listens(host, port)) {
      Thread.sleep(100);
    }
    HiveServer2.main(arguments);
  }

  private static void serve(int port, HiveConf settings) {
    try {
      HiveMetaStore.startMetaStore(port, HadoopThriftAuthBridge.getBridge(), settings);
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
  }

  private static boolean listens(String host, int port) {
    try (Socket connection = new Socket(host, port)) {
      return true;
    } catch (IOException refused) {
      return false;
    }
  }
}
