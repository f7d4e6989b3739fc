package harness.decode;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;

/**
 * A hash of 64 bits for a value. NULL, zero, the empty string and the empty list all differ, at any
 * depth. The sum of the rows' hashes does not depend on their order.
 */
public final class Digest {
  private Digest() {}

  public static long of(Object value) {
    if (value == null) {
      return mix(1, 0);
    } else if (value instanceof byte[]) {
      return ofBytes((byte[]) value, 0, ((byte[]) value).length);
    } else if (value instanceof Long) {
      return mix(2, (Long) value);
    } else if (value instanceof Struct) {
      return ofAll(3, Arrays.asList(((Struct) value).values));
    } else if (value instanceof List) {
      return ofAll(4, (List<?>) value);
    } else if (value instanceof Double || value instanceof Float) {
      return mix(5, Double.doubleToLongBits(((Number) value).doubleValue()));
    } else if (value instanceof Boolean) {
      return mix(6, (Boolean) value ? 1 : 0);
    } else if (value instanceof BigDecimal) {
      String digits = ((BigDecimal) value).stripTrailingZeros().toString();
      return mix(7, of(digits.getBytes(StandardCharsets.US_ASCII)));
    } else if (value instanceof LocalDate) {
      return mix(8, ((LocalDate) value).toEpochDay());
    } else if (value instanceof Moment) {
      LocalDateTime time = ((Moment) value).inHive;
      return mix(mix(9, time.toEpochSecond(ZoneOffset.UTC)), time.getNano());
    }
    Entries map = (Entries) value;
    long sum = 0;
    for (int i = 0; i < map.keys.size(); i++) {
      sum += mix(of(map.keys.get(i)), of(map.values.get(i)));
    }
    return mix(10, sum);
  }

  private static long ofBytes(byte[] bytes, int start, int length) {
    ByteBuffer words = ByteBuffer.wrap(bytes, start, length);
    long hash = mix(11, length);
    while (words.remaining() >= Long.BYTES) {
      hash = mix(hash, words.getLong());
    }
    long rest = 0;
    while (words.hasRemaining()) {
      rest = rest << 8 | words.get() & 0xff;
    }
    return mix(hash, rest);
  }

  private static long ofAll(long tag, List<?> values) {
    long hash = mix(tag, values.size());
    for (Object value : values) {
      hash = mix(hash, of(value));
    }
    return hash;
  }

  /** Each step can be inverted, so a change of one word always changes the hash. */
  public static long mix(long hash, long word) {
    long mixed = hash * 0x9e3779b97f4a7c15L + word;
    mixed = (mixed ^ mixed >>> 30) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
    return mixed ^ mixed >>> 31;
  }
}
