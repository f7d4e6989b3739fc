package harness;

import com.fasterxml.jackson.databind.JsonNode;
import harness.decode.OrcRows;
import harness.decode.ParquetRows;
import harness.decode.Rows;
import harness.decode.TextRows;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;

/** The definition of the table that a task works on, and access to its files. */
public final class Table {
  private static final String PACKED = "(?i).*\\.(gz|gzip|bz2|deflate|snappy|lz4|lzo|lzo_deflate|zst|zstd|xz|lzma|zip|br|7z)";
  public final Configuration conf;
  public final String format;
  public final String serde;
  public final Properties properties = new Properties();
  public final List<String> names = new ArrayList<>();
  public final List<TypeInfo> types = new ArrayList<>();
  public final int headerLines;
  public final int footerLines;
  private final CompressionCodecFactory codecs;

  Table(Configuration conf, JsonNode described) {
    this.conf = conf;
    format = described.get("format").asText();
    serde = described.path("serde").asText();
    described.path("properties").fields().forEachRemaining(x -> properties.put(x.getKey(), x.getValue().asText()));
    described.path("columns").fields().forEachRemaining(x -> {
      names.add(x.getKey());
      types.add(TypeInfoUtils.getTypeInfoFromTypeString(x.getValue().asText()));
    });
    headerLines = described.path("header_lines").asInt();
    footerLines = described.path("footer_lines").asInt();
    codecs = new CompressionCodecFactory(conf);
  }

  public FileSystem system(Path file) throws IOException {
    return file.getFileSystem(conf);
  }

  public long length(Path file) throws IOException {
    return system(file).getFileStatus(file).getLen();
  }

  /** Returns the codec that a text file's name asks for, or null. */
  public CompressionCodec codec(Path file) throws IOException {
    CompressionCodec codec = codecs.getCodec(file);
    if (codec == null && file.getName().matches(PACKED)) {
      throw new IOException("Hadoop has no codec for a file with this extension.");
    }
    return codec;
  }

  public InputStream text(Path file) throws IOException {
    CompressionCodec codec = codec(file);
    return codec == null ? system(file).open(file) : BlockFile.decompressed(system(file).open(file), codec);
  }

  /** Opens the file with the proofs' own reader. */
  public Rows decode(Path file, boolean interprets) throws IOException {
    if (format.equals("text")) {
      CompressionCodec codec = codec(file);
      return new TextRows(text(file), codec == null ? "" : codec.getDefaultExtension(), headerLines, footerLines);
    }
    FSDataInputStream in = system(file).open(file);
    try {
      return format.equals("orc")
          ? new OrcRows(in, length(file), interprets) : new ParquetRows(in, length(file), interprets);
    } catch (IOException | RuntimeException unreadable) {
      in.close();
      throw unreadable;
    }
  }
}
