package harness.decode;

import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** The encodings of a Parquet page, after the format's Encodings.md. */
final class ParquetEncodings {
  private ParquetEncodings() {}

  static Values values(Encoding encoding, SchemaElement column, Bytes page, Object[] dictionary)
      throws IOException {
    switch (encoding) {
      case PLAIN:
        return plain(column, page);
      case PLAIN_DICTIONARY:
      case RLE_DICTIONARY:
        Runs indexes = hybrid(page, page.read());
        return () -> dictionary[(int) indexes.next()];
      case RLE:
        Runs bits = hybrid(new Bytes(page.take(page.littleEndian(4))), 1);
        return () -> bits.next() != 0;
      case DELTA_BINARY_PACKED:
        Runs numbers = deltas(page);
        return column.type == Type.INT32 ? () -> (long) (int) numbers.next() : numbers::next;
      case DELTA_LENGTH_BYTE_ARRAY:
        Runs lengths = deltas(page);
        return () -> page.take((int) lengths.next());
      case DELTA_BYTE_ARRAY:
        return prefixed(page);
      case BYTE_STREAM_SPLIT:
        return plain(column, joined(page, width(column)));
      default:
        throw new IOException("The Parquet encoding " + encoding + " is not known.");
    }
  }

  static Values plain(SchemaElement column, Bytes page) {
    switch (column.type) {
      case BOOLEAN:
        Runs bits = new Runs(() -> page.packed(8, 1, true));
        return () -> bits.next() != 0;
      case INT32:
        return () -> (long) (int) page.littleEndian(4);
      case INT64:
        return () -> page.littleEndian(8);
      case FLOAT:
        return () -> Float.intBitsToFloat((int) page.littleEndian(4));
      case DOUBLE:
        return () -> Double.longBitsToDouble(page.littleEndian(8));
      case BYTE_ARRAY:
        return () -> page.take(page.littleEndian(4));
      default:
        return () -> page.take(width(column));
    }
  }

  /** Runs of one value alternate with packed values. A writer may cut the last run short. */
  static Runs hybrid(Bytes bytes, int width) {
    return new Runs(() -> {
      long header = bytes.varint();
      int count = (int) (header >>> 1);
      if ((header & 1) == 0) {
        return Runs.stepping(count, bytes.littleEndian((width + 7) / 8), 0);
      }
      long stored = width == 0 ? Long.MAX_VALUE : 8L * (bytes.end - bytes.position) / width;
      return bytes.packed((int) Math.min(8L * count, stored), width, true);
    });
  }

  /** Decodes all of them at once, since other values may follow them in the page. */
  private static Runs deltas(Bytes page) throws IOException {
    int blockSize = (int) page.varint();
    int miniblocks = (int) page.varint();
    long[] values = new long[(int) page.varint()];
    long last = page.signedVarint();
    Arrays.fill(values, last);
    for (int filled = 1; filled < values.length; ) {
      long least = page.signedVarint();
      byte[] widths = page.take(miniblocks);
      for (int block = 0; block < miniblocks && filled < values.length; block++) {
        for (long delta : page.packed(blockSize / miniblocks, widths[block], true)) {
          if (filled < values.length) {
            values[filled++] = last += least + delta;
          }
        }
      }
    }
    return new Runs(() -> values);
  }

  private static Values prefixed(Bytes page) throws IOException {
    Runs prefixes = deltas(page);
    Runs suffixes = deltas(page);
    byte[][] last = {{}};
    return () -> {
      int shared = (int) prefixes.next();
      byte[] suffix = page.take((int) suffixes.next());
      last[0] = Arrays.copyOf(last[0], shared + suffix.length);
      System.arraycopy(suffix, 0, last[0], shared, suffix.length);
      return last[0];
    };
  }

  private static Bytes joined(Bytes page, int width) throws IOException {
    byte[] split = page.take(page.end - page.position);
    byte[] whole = new byte[split.length];
    for (int i = 0; i < whole.length; i++) {
      whole[i] = split[i % width * (split.length / width) + i / width];
    }
    return new Bytes(whole);
  }

  private static int width(SchemaElement column) {
    switch (column.type) {
      case INT32:
      case FLOAT:
        return 4;
      case INT64:
      case DOUBLE:
        return 8;
      case INT96:
        return 12;
      default:
        return column.type_length;
    }
  }
}
