package harness;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.BlockDecompressorStream;
import org.apache.hadoop.io.compress.CompressionCodec;

/**
 * Hadoop's reader of Snappy and LZ4 reports a normal end for a file that is truncated or has another
 * framing. This stream lies under that reader, and checks that the reader stopped between blocks.
 */
final class BlockFile extends FilterInputStream {
  private boolean isInsideBlock;

  private BlockFile(InputStream stored) {
    super(stored);
  }

  static InputStream decompressed(InputStream stored, CompressionCodec codec) throws IOException {
    BlockFile file = new BlockFile(stored);
    InputStream text = codec.createInputStream(file);
    return !(text instanceof BlockDecompressorStream) ? text : new FilterInputStream(text) {
      @Override
      public int read() throws IOException {
        return file.checked(super.read());
      }

      @Override
      public int read(byte[] bytes, int start, int length) throws IOException {
        return file.checked(super.read(bytes, start, length));
      }
    };
  }

  private int checked(int read) throws IOException {
    if (read < 0 && (isInsideBlock || in.read() >= 0)) {
      throw new IOException("The file is truncated, or is not in Hadoop's own framing of its codec.");
    }
    return read;
  }

  /** The reader takes a block's lengths byte by byte. */
  @Override
  public int read() throws IOException {
    int read = super.read();
    isInsideBlock |= read > 0;
    return read;
  }

  @Override
  public int read(byte[] bytes, int start, int length) throws IOException {
    int read = super.read(bytes, start, length);
    isInsideBlock = read < length;
    return read;
  }
}
