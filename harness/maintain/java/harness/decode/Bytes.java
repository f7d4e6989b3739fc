package harness.decode;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;

/** A position in a byte array, with readers for the number encodings of Parquet and ORC. */
class Bytes {
  byte[] array;
  int position;
  int end;

  Bytes(byte[] array) {
    this.array = array;
    end = array.length;
  }

  static byte[] at(FSDataInputStream file, long offset, long length) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(length)];
    file.readFully(offset, bytes);
    return bytes;
  }

  /** Is called when all bytes are used. A compressed stream then goes on with its next chunk. */
  void refill() throws IOException {
    throw new EOFException("The file holds fewer values than its footer says.");
  }

  final int read() throws IOException {
    while (position == end) {
      refill();
    }
    return array[position++] & 0xff;
  }

  final byte[] take(long length) throws IOException {
    byte[] taken = new byte[Math.toIntExact(length)];
    for (int filled = 0; filled < length; ) {
      if (position == end) {
        refill();
      }
      int some = Math.min(taken.length - filled, end - position);
      System.arraycopy(array, position, taken, filled, some);
      position += some;
      filled += some;
    }
    return taken;
  }

  final long littleEndian(int length) throws IOException {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (long) read() << 8 * i;
    }
    return value;
  }

  final long bigEndian(int length) throws IOException {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value = value << 8 | read();
    }
    return value;
  }

  final long varint() throws IOException {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = read();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  final long signedVarint() throws IOException {
    return unzigzag(varint());
  }

  static long unzigzag(long value) {
    return value >>> 1 ^ -(value & 1);
  }

  /** Reads numbers of `width` bits each. Parquet starts at a byte's lowest bit, and ORC at its highest. */
  final long[] packed(int count, int width, boolean startsLow) throws IOException {
    long[] values = new long[count];
    int current = 0;
    int left = 0;
    for (int i = 0; i < count; i++) {
      for (int done = 0; done < width; ) {
        if (left == 0) {
          current = read();
          left = 8;
        }
        int bits = Math.min(left, width - done);
        long part = current >>> (startsLow ? 8 - left : left - bits) & (1 << bits) - 1;
        values[i] = startsLow ? values[i] | part << done : values[i] << bits | part;
        left -= bits;
        done += bits;
      }
    }
    return values;
  }
}
