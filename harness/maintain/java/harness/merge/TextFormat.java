package harness.merge;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Table;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.LineReader;

/** Copies lines byte for byte. The merged file has one byte order mark, one header and one footer. */
public final class TextFormat implements Format {
  private static final byte[] BOM = "\ufeff".getBytes(StandardCharsets.UTF_8);
  private static final int BUFFER_BYTES = 1 << 16;
  private final Table table;
  private final Map<Path, List<byte[]>> footers = new HashMap<>();

  public TextFormat(Table table) {
    this.table = table;
  }

  @Override
  public Output create(Path file, Path model) throws IOException {
    Sink sink = new Sink(file);
    try (Lines like = new Lines(model, sink)) {
      sink.out.write(like.hasBom ? BOM : new byte[0]);
      sink.writeLines(like.header);
    }
    return sink;
  }

  /** Where the files' footers differ, a hidden file keeps them all. Returns its name, if there is one. */
  List<String> keepFooters(List<Path> files, Path folder) throws IOException {
    List<List<byte[]>> all = new ArrayList<>();
    files.forEach(file -> all.add(footers.getOrDefault(file, Collections.emptyList())));
    if (all.stream().allMatch(footer -> Arrays.deepEquals(footer.toArray(), all.get(0).toArray()))) {
      return Collections.emptyList();
    }
    String name = "_" + UUID.randomUUID();
    try (Sink sink = new Sink(new Path(folder, name))) {
      for (List<byte[]> footer : all) {
        sink.writeLines(footer);
      }
    }
    return Collections.singletonList(name);
  }

  /** Copies a file that Hive wrote, adding the header and footer lines that Hive skips but never writes. */
  public String frame(Path file, JsonNode task) throws IOException {
    byte[] line = (task.get("line").asText() + "\n").getBytes(StandardCharsets.UTF_8);
    String name = UUID.randomUUID() + file.getName().replaceFirst("[^.]*", "");
    try (Sink sink = new Sink(new Path(task.get("folder").asText(), name))) {
      sink.writeLines(Collections.nCopies(table.headerLines, line));
      sink.copyBytes(table.text(file));
      sink.footer = Collections.nCopies(table.footerLines, line);
    }
    return name;
  }

  private final class Sink implements Output {
    private final OutputStream out;
    private List<byte[]> footer = Collections.emptyList();
    private int last = '\n';

    Sink(Path file) throws IOException {
      CompressionCodec codec = table.codec(file);
      OutputStream stored = table.system(file).create(file, false);
      out = new BufferedOutputStream(codec == null ? stored : codec.createOutputStream(stored), BUFFER_BYTES);
    }

    @Override
    public Input open(Path file) throws IOException {
      return new Lines(file, this);
    }

    @Override
    public void copyAll(Path file) throws IOException {
      if (table.headerLines + table.footerLines > 0) {
        Output.super.copyAll(file);
      } else {
        InputStream in = new BufferedInputStream(table.text(file));
        skipBom(in);
        copyBytes(in);
      }
    }

    void copyBytes(InputStream source) throws IOException {
      try (InputStream in = source) {
        byte[] buffer = new byte[BUFFER_BYTES];
        boolean startsLine = true;
        for (int length; (length = in.read(buffer)) > 0; startsLine = false) {
          write(buffer, length, startsLine);
        }
      }
    }

    void writeLines(List<byte[]> lines) throws IOException {
      for (byte[] line : lines) {
        write(line, line.length, true);
      }
    }

    /** A file's last line may have no end, and a carriage return must not pair with the next file's line feed. */
    void write(byte[] bytes, int length, boolean startsLine) throws IOException {
      if (startsLine && last != '\n' && (last != '\r' || bytes[0] == '\n')) {
        out.write('\n');
      }
      out.write(bytes, 0, length);
      last = bytes[length - 1];
    }

    @Override
    public void close() throws IOException {
      try (OutputStream closing = out) {
        writeLines(footer);
      }
    }
  }

  /** Hadoop's reader says where each line ends, and a second stream gives its bytes with that end. */
  private final class Lines implements Input {
    private final Path file;
    private final Sink sink;
    private final LineReader ends;
    private final DataInputStream bytes;
    private final boolean hasBom;
    private final Text ignored = new Text();
    private final List<byte[]> header = new ArrayList<>();
    private final Deque<byte[]> ahead = new ArrayDeque<>();

    Lines(Path file, Sink sink) throws IOException {
      this.file = file;
      this.sink = sink;
      InputStream in = new BufferedInputStream(table.text(file));
      hasBom = skipBom(in);
      ends = new LineReader(in);
      bytes = new DataInputStream(new BufferedInputStream(table.text(file), BUFFER_BYTES));
      skipBom(bytes);
      for (byte[] line; header.size() < table.headerLines && (line = read()).length > 0; ) {
        header.add(line);
      }
    }

    @Override
    public boolean copyRow() throws IOException {
      for (byte[] line; ahead.size() <= table.footerLines && (line = read()).length > 0; ) {
        ahead.add(line);
      }
      if (ahead.size() <= table.footerLines) {
        noteFooter();
        return false;
      }
      byte[] line = ahead.remove();
      sink.write(line, line.length, true);
      return true;
    }

    private byte[] read() throws IOException {
      byte[] line = new byte[ends.readLine(ignored, 0)];
      bytes.readFully(line);
      return line;
    }

    /** A file with no rows may have only part of a footer, which must not become the merged file's. */
    private void noteFooter() {
      footers.put(file, new ArrayList<>(ahead));
      sink.footer = ahead.size() >= sink.footer.size() ? footers.get(file) : sink.footer;
    }

    @Override
    public void close() throws IOException {
      ends.close();
      bytes.close();
    }
  }

  private static boolean skipBom(InputStream in) throws IOException {
    in.mark(BOM.length);
    if (in.read() == 0xef && in.read() == 0xbb && in.read() == 0xbf) {
      return true;
    }
    in.reset();
    return false;
  }
}
