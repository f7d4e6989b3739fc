package harness.audit;

import harness.Table;
import harness.decode.Rows;
import harness.decode.Struct;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** The rows of a file as the table declares them, each paired with what the file itself holds. */
public final class DeclaredRows implements Closeable {
  final StructTypeInfo type;
  final Conformer conformer;
  final Rows rows;
  private final HiveLines hive;
  private final LineParser parser;
  private Object stored;

  public DeclaredRows(Table table, Path file) throws IOException {
    type = (StructTypeInfo) TypeInfoFactory.getStructTypeInfo(table.names, table.types);
    conformer = new Conformer(table);
    boolean hasLines = table.format.equals("text") || table.format.equals("sequencefile");
    hive = hasLines ? new HiveLines(table) : null;
    parser = hasLines ? LineParser.of(table, type) : null;
    rows = table.format.equals("sequencefile") ? sequence(table, file) : table.decode(file, true);
  }

  /** Returns the values of the declared columns, or null after the last row. */
  public Object[] next() throws IOException {
    if ((stored = rows.next()) == null) {
      return null;
    }
    return ((Struct) conformer.conform(hive == null ? stored : hive.read(line()), type)).values;
  }

  /** Returns all that the file holds of the row that was read last. */
  Object held(Losses losses) throws IOException {
    return parser == null ? stored : parser.parse(line(), losses);
  }

  boolean hasLines() {
    return parser != null;
  }

  private byte[] line() {
    return (byte[]) ((List<?>) stored).get(0);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  private static Rows sequence(Table table, Path file) throws IOException {
    SequenceFile.Reader reader = new SequenceFile.Reader(table.conf, SequenceFile.Reader.file(file));
    Writable key = (Writable) ReflectionUtils.newInstance(reader.getKeyClass(), table.conf);
    Writable value = (Writable) ReflectionUtils.newInstance(reader.getValueClass(), table.conf);
    byte[] noKey = WritableUtils.toByteArray(key);
    return new Rows() {
      @Override
      public Object next() throws IOException {
        if (!reader.next(key, value)) {
          return null;
        } else if (!Arrays.equals(WritableUtils.toByteArray(key), noKey)) {
          throw new IOException("The file's records have keys, which Hive does not read.");
        }
        BinaryComparable line = (BinaryComparable) value;
        return Arrays.asList((Object) Arrays.copyOf(line.getBytes(), line.getLength()));
      }

      @Override
      public String traits() {
        throw new UnsupportedOperationException("SequenceFiles are not merged.");
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
