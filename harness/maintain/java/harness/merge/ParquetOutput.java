package harness.merge;

import harness.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * A new Parquet file whose footer gets the schema, the keys and `created_by` of an old one.
 *
 * <p>parquet-java would put its own name there. Hive shifts INT96 timestamps by a time zone only in
 * files with that name, so the name is part of what the values mean.
 */
final class ParquetOutput extends PositionOutputStream implements OutputFile {
  private final FileMetaData model;
  private final OutputStream file;
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
  private OutputStream out;
  private long position;

  ParquetOutput(Table table, Path path, Path like) throws IOException {
    try (FSDataInputStream in = table.system(like).open(like)) {
      long end = table.length(like) - 8;
      in.seek(end);
      in.seek(end - BytesUtils.readIntLittleEndian(in));
      model = Util.readFileMetaData(in);
    }
    out = file = table.system(path).create(path, false);
  }

  /** Is called after the last row group, when only the indexes and the footer are still to come. */
  void holdBackTheRest() {
    out = tail;
  }

  @Override
  public void close() throws IOException {
    try (OutputStream closing = file) {
      byte[] held = tail.toByteArray();
      int length = ByteBuffer.wrap(held).order(ByteOrder.LITTLE_ENDIAN).getInt(held.length - 8);
      int start = held.length - 8 - length;
      FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(held, start, length));
      footer.setSchema(model.schema).setKey_value_metadata(model.key_value_metadata).setCreated_by(model.created_by);
      tail.reset();
      Util.writeFileMetaData(footer, tail);
      closing.write(held, 0, start);
      tail.writeTo(closing);
      BytesUtils.writeIntLittleEndian(closing, tail.size());
      closing.write(ParquetFileWriter.MAGIC);
    }
  }

  @Override
  public void write(int one) throws IOException {
    out.write(one);
    position++;
  }

  @Override
  public void write(byte[] bytes, int start, int length) throws IOException {
    out.write(bytes, start, length);
    position += length;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public PositionOutputStream create(long blockSize) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSize) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
