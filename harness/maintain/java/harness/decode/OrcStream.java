package harness.decode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;

/** A stream of an ORC file, which is decompressed one chunk at a time. */
final class OrcStream extends Bytes {
  private final Bytes stored;
  private final CompressionCodec codec;
  private final ByteBuffer scratch;

  /** The codec is null in a file that is not compressed. A file's streams share one scratch buffer. */
  OrcStream(byte[] stored, CompressionCodec codec, ByteBuffer scratch) {
    super(codec == null ? stored : new byte[0]);
    this.stored = new Bytes(codec == null ? new byte[0] : stored);
    this.codec = codec;
    this.scratch = scratch;
  }

  @Override
  void refill() throws IOException {
    long header = stored.littleEndian(3);
    array = stored.take(header >>> 1);
    if ((header & 1) == 0) {
      scratch.clear();
      codec.decompress(ByteBuffer.wrap(array), scratch);
      array = new byte[scratch.remaining()];
      scratch.get(array);
    }
    position = 0;
    end = array.length;
  }

  byte[] whole() throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    all.write(array);
    while (stored.position < stored.end) {
      refill();
      all.write(array);
    }
    return all.toByteArray();
  }
}
