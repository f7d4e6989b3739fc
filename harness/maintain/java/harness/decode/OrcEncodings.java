package harness.decode;

import java.io.IOException;
import java.math.BigInteger;

/** The run length encodings of ORC's streams, after the format's specification. */
final class OrcEncodings {
  private static final int[] WIDE = {26, 28, 30, 32, 40, 48, 56, 64};

  private OrcEncodings() {}

  static Runs bytes(Bytes in) {
    return new Runs(() -> {
      int control = (byte) in.read();
      return control >= 0 ? Runs.stepping(control + 3, in.read(), 0) : in.packed(-control, 8, false);
    });
  }

  static Runs bits(Bytes in) {
    Runs bytes = bytes(in);
    return new Runs(() -> new Bytes(new byte[] {(byte) bytes.next()}).packed(8, 1, false));
  }

  static Runs firstVersion(Bytes in, boolean isSigned) {
    return new Runs(() -> {
      int control = (byte) in.read();
      if (control >= 0) {
        int step = (byte) in.read();
        return Runs.stepping(control + 3, signed(in.varint(), isSigned), step);
      }
      long[] values = new long[-control];
      for (int i = 0; i < values.length; i++) {
        values[i] = signed(in.varint(), isSigned);
      }
      return values;
    });
  }

  static Runs secondVersion(Bytes in, boolean isSigned) {
    return new Runs(() -> {
      int first = in.read();
      if (first >>> 6 == 0) {
        return Runs.stepping((first & 7) + 3, signed(in.bigEndian((first >>> 3 & 7) + 1), isSigned), 0);
      }
      int code = first >>> 1 & 31;
      int count = ((first & 1) << 8 | in.read()) + 1;
      if (first >>> 6 == 2) {
        return patched(in, count, width(code));
      } else if (first >>> 6 == 3) {
        return deltas(in, count, code, isSigned);
      }
      long[] values = in.packed(count, width(code), false);
      for (int i = 0; i < count; i++) {
        values[i] = signed(values[i], isSigned);
      }
      return values;
    });
  }

  static BigInteger bigVarint(Bytes in) throws IOException {
    BigInteger value = BigInteger.ZERO;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = in.read();
      value = value.or(BigInteger.valueOf(next & 0x7f).shiftLeft(shift));
    }
    return value.testBit(0) ? value.shiftRight(1).not() : value.shiftRight(1);
  }

  private static long[] patched(Bytes in, int count, int width) throws IOException {
    int third = in.read();
    int fourth = in.read();
    int baseBytes = (third >>> 5) + 1;
    int patchWidth = width(third & 31);
    long stored = in.bigEndian(baseBytes);
    long sign = 1L << 8 * baseBytes - 1;
    long base = (stored & sign) == 0 ? stored : -(stored & ~sign);
    long[] values = in.packed(count, width, false);
    int code = 0;
    while (width(code) < patchWidth + (fourth >>> 5) + 1) {
      code++;
    }
    int at = 0;
    for (long entry : in.packed(fourth & 31, width(code), false)) {
      at += (int) (entry >>> patchWidth);
      values[at] |= (entry & (1L << patchWidth) - 1) << width;
    }
    for (int i = 0; i < count; i++) {
      values[i] += base;
    }
    return values;
  }

  private static long[] deltas(Bytes in, int count, int code, boolean isSigned) throws IOException {
    long first = signed(in.varint(), isSigned);
    long step = in.signedVarint();
    long[] values = Runs.stepping(count, first, step);
    if (code != 0) {
      long[] deltas = in.packed(count - 2, width(code), false);
      for (int i = 2; i < count; i++) {
        values[i] = values[i - 1] + (step < 0 ? -deltas[i - 2] : deltas[i - 2]);
      }
    }
    return values;
  }

  private static int width(int code) {
    return code < 24 ? code + 1 : WIDE[code - 24];
  }

  private static long signed(long value, boolean isSigned) {
    return isSigned ? Bytes.unzigzag(value) : value;
  }
}
