package harness.decode;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The rows of a Parquet file, in the file's own schema. */
public final class ParquetRows implements Rows {
  private static final Pattern NAMED_RANGE = Pattern.compile("\"kind\": \"range\", \"name\": (?!null)([^,]+)");
  private final FSDataInputStream file;
  private final FileMetaData footer;
  private final Map<String, String> keys = new TreeMap<>();
  private final CodecFactory codecs = new CodecFactory(new Configuration(false), 0);
  private final ParquetField root;
  private final Iterator<RowGroup> groups;
  private long leftInGroup;

  /** Without `interprets`, the values are given as they are stored. */
  public ParquetRows(FSDataInputStream file, long length, boolean interprets) throws IOException {
    this.file = file;
    footer = footer(file, length);
    if (footer.isSetKey_value_metadata()) {
      footer.key_value_metadata.forEach(pair -> keys.put(pair.key, pair.value));
    }
    root = new ParquetField(footer.schema.iterator(), null);
    groups = footer.row_groups.iterator();
    if (interprets) {
      new ParquetMeaning(footer.created_by, keys).explain(root);
    }
  }

  private static FileMetaData footer(FSDataInputStream file, long length) throws IOException {
    Bytes tail = new Bytes(length < 12 ? new byte[8] : Bytes.at(file, length - 8, 8));
    long size = tail.littleEndian(4);
    String magic = new String(tail.take(4), StandardCharsets.ISO_8859_1);
    if (!magic.equals("PAR1")) {
      throw new IOException(magic.equals("PARE") ? "The file is encrypted." : "The file is not a Parquet file.");
    }
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(Bytes.at(file, length - 8 - size, size)));
    if (footer.isSetEncryption_algorithm()) {
      throw new IOException("The file has encrypted columns.");
    } else if (footer.schema.stream().anyMatch(x -> x.isSetLogicalType() && !x.logicalType.isSet())) {
      throw new IOException("The file has a type that is newer than Hive's Parquet library, such as FLOAT16.");
    }
    return footer;
  }

  /** pandas stores a named index of consecutive numbers as a range, and not as a column. */
  @Override
  public String valuesInFooter() {
    Matcher range = NAMED_RANGE.matcher(String.valueOf(keys.get("pandas")));
    return range.find() ? "the pandas index " + range.group(1) : null;
  }

  @Override
  public String traits() {
    Set<Object> compressions = new TreeSet<>();
    footer.row_groups.stream().filter(group -> group.num_rows > 0)
        .forEach(group -> group.columns.forEach(column -> compressions.add(column.meta_data.codec)));
    Map<String, String> shared = new TreeMap<>(keys);
    // pandas notes each file's number of rows, and Arrow's schema repeats that note.
    if (shared.get("pandas") != null) {
      shared.put("pandas", shared.get("pandas").replaceAll("\"start\": \\d+, \"stop\": \\d+", ""));
      shared.computeIfPresent("ARROW:schema", (key, schema) -> "");
    }
    return Arrays.asList(footer.schema, compressions, footer.created_by, shared).toString();
  }

  @Override
  public Object next() throws IOException {
    while (leftInGroup == 0) {
      if (root.leaves.stream().anyMatch(leaf -> leaf.chunk != null && !leaf.chunk.isUsedUp())) {
        throw new IOException("A column has more values than its row group has rows.");
      } else if (!groups.hasNext()) {
        return null;
      }
      start(groups.next());
    }
    leftInGroup--;
    return root.readPresent();
  }

  private void start(RowGroup group) throws IOException {
    leftInGroup = group.num_rows;
    for (int i = 0; i < root.leaves.size() && leftInGroup > 0; i++) {
      ColumnMetaData column = group.columns.get(i).meta_data;
      long dictionary = column.dictionary_page_offset;
      long start = dictionary > 0 ? Math.min(dictionary, column.data_page_offset) : column.data_page_offset;
      ParquetField leaf = root.leaves.get(i);
      leaf.chunk = new ParquetChunk(leaf, Bytes.at(file, start, column.total_compressed_size),
          column.num_values, codecs.getDecompressor(CompressionCodecName.fromParquet(column.codec)));
    }
  }

  @Override
  public void close() throws IOException {
    codecs.release();
    file.close();
  }
}
