package harness.decode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The lines of a text file between its header and its footer. A row is a list of the line's bytes
 * and of whether its end has a carriage return.
 */
public final class TextRows implements Rows {
  private static final byte[] BOM = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  // Parquet, ORC, SequenceFile, RCFile, Avro, gzip, bzip2, zstd, zip, and UTF-16 in either order.
  private static final Pattern OTHER_FORMAT =
      Pattern.compile("PAR1|ORC|SEQ|RCF|Obj\\x01|\\x1f\\x8b|BZh|\\x28\\xb5\\x2f\\xfd|PK\\x03\\x04|\\xff\\xfe|\\xfe\\xff");
  private final InputStream in;
  private final String codec;
  private final int footerLines;
  private final byte[] buffer = new byte[1 << 16];
  private final List<Object> header = new ArrayList<>();
  private final Deque<List<Object>> ahead = new ArrayDeque<>();
  private final boolean hasBom;
  private int position;
  private int end;

  public TextRows(InputStream in, String codec, int headerLines, int footerLines) throws IOException {
    this.in = in;
    this.codec = codec;
    this.footerLines = footerLines;
    for (int read = 0; end < BOM.length && read >= 0; end += Math.max(0, read)) {
      read = in.read(buffer, end, buffer.length - end);
    }
    String start = new String(buffer, 0, end, StandardCharsets.ISO_8859_1);
    if (OTHER_FORMAT.matcher(start).lookingAt() && start.indexOf(0) >= 0) {
      throw new IOException("This is a binary file, or text in UTF-16, so it has no lines that Hive can read.");
    }
    hasBom = Arrays.equals(Arrays.copyOf(buffer, BOM.length), BOM);
    position = hasBom ? BOM.length : 0;
    for (List<Object> line; header.size() < headerLines && (line = line()) != null; ) {
      header.add(line);
    }
  }

  @Override
  public String traits() {
    return codec + " " + hasBom + " " + Digest.of(header);
  }

  @Override
  public Object next() throws IOException {
    for (List<Object> line; ahead.size() <= footerLines && (line = line()) != null; ) {
      ahead.add(line);
    }
    return ahead.size() > footerLines ? ahead.remove() : null;
  }

  public List<Object> header() {
    return header;
  }

  /** Returns the footer's lines, once all rows are read. */
  public List<Object> footer() {
    return new ArrayList<>(ahead);
  }

  private List<Object> line() throws IOException {
    ByteArrayOutputStream begun = null;
    while (hasMore()) {
      int start = position;
      while (position < end && buffer[position] != '\n' && buffer[position] != '\r') {
        position++;
      }
      byte[] text = Arrays.copyOfRange(buffer, start, position);
      if (begun != null || position == end) {
        begun = begun == null ? new ByteArrayOutputStream() : begun;
        begun.write(text);
      }
      if (position < end) {
        boolean hasReturn = buffer[position++] == '\r';
        if (hasReturn && hasMore() && buffer[position] == '\n') {
          position++;
        }
        return Arrays.asList(begun == null ? text : begun.toByteArray(), hasReturn);
      }
    }
    return begun == null ? null : Arrays.asList(begun.toByteArray(), false);
  }

  private boolean hasMore() throws IOException {
    if (position == end) {
      position = 0;
      end = Math.max(0, in.read(buffer));
    }
    return position < end;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
