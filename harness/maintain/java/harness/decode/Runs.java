package harness.decode;

import java.io.IOException;

/** Numbers that are decoded one run at a time. */
final class Runs {
  interface Decoder {
    long[] nextRun() throws IOException;
  }

  private final Decoder decoder;
  private long[] run = {};
  private int used;

  Runs(Decoder decoder) {
    this.decoder = decoder;
  }

  long next() throws IOException {
    while (used == run.length) {
      run = decoder.nextRun();
      used = 0;
    }
    return run[used++];
  }

  static long[] stepping(int count, long first, long step) {
    long[] values = new long[count];
    for (int i = 0; i < count; i++) {
      values[i] = first + i * step;
    }
    return values;
  }
}
