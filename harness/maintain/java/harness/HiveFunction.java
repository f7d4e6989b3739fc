package harness;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.mapred.Reporter;

/** Runs one of the {@link Tasks} for each row of a query, so that the cluster does the work. */
@UDFType(deterministic = false)
public final class HiveFunction extends GenericUDF {
  private static final long REPORT_MS = 10_000;
  private transient MapredContext context;

  @Override
  public void configure(MapredContext given) {
    context = given;
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) {
    return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    if (context == null) {
      // Merging ORC changes the JVM's time zone for a while, which would affect the server's other queries.
      throw new HiveException("This function runs only in a task, and not in HiveServer2 itself.");
    }
    Thread reporting = new Thread(this::report);
    reporting.setDaemon(true);
    reporting.start();
    try {
      return Tasks.answer(new Configuration(context.getJobConf()), arguments[0].get().toString());
    } catch (IOException error) {
      throw new HiveException(error);
    } finally {
      reporting.interrupt();
    }
  }

  /** One row can take minutes, and a task that reports no progress for that long is killed. */
  private void report() {
    try {
      for (Reporter reporter = context.getReporter(); reporter != null; reporter.progress()) {
        Thread.sleep(REPORT_MS);
      }
    } catch (InterruptedException ended) {
      // The row is done.
    }
  }

  @Override
  public String getDisplayString(String[] arguments) {
    return getStandardDisplayString("harness_task", arguments);
  }
}
