package harness.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import harness.decode.Digest;
import harness.decode.Moment;
import harness.decode.Struct;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** Judges whether a single declared value is the one that the file holds. */
final class Sameness {
  private static final Pattern TIME = Pattern.compile(
      "(\\d{1,4})-(\\d\\d?)-(\\d\\d?)(?:[ T](\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d{1,9})0*)?)?)?(?:Z|[+-]00:?00)?");

  private Sameness() {}

  /** Returns the kind of loss, `spelling` for the same value in other characters, or null. */
  static String of(Object held, Object declared, TypeInfo type, boolean hasTimeFormats) {
    if (declared instanceof byte[]) {
      return ofText(held, (byte[]) declared, type);
    } else if (!(held instanceof byte[])) {
      return Digest.of(held) == Digest.of(declared) ? null : ofTyped(held, declared);
    }
    String text = Losses.text(held);
    if (text.equals(Losses.text(declared))) {
      return null;
    } else if (declared instanceof Number) {
      return ofNumber(text.trim(), (Number) declared);
    } else if (declared instanceof Boolean) {
      return text.trim().matches((Boolean) declared ? "(?i)t|true|1" : "(?i)f|false|0") ? "spelling" : "changed";
    }
    LocalDateTime time = time(text.trim());
    if (time == null || !time.equals(timeOf(declared))) {
      return time != null ? "cut" : hasTimeFormats && declared instanceof Moment ? "spelling" : "changed";
    }
    return declared instanceof Moment && text.matches("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d+)?") ? null : "spelling";
  }

  /** Returns whether a field of a file holds the value of the partition key of its name. */
  static boolean repeats(Object held, Object key) {
    String kind = of(held, key, TypeInfoFactory.stringTypeInfo, false);
    return kind == null || kind.equals("spelling");
  }

  private static String ofText(Object held, byte[] declared, TypeInfo type) {
    if (held instanceof byte[] && Arrays.equals((byte[]) held, declared)) {
      return null;
    } else if (type.equals(TypeInfoFactory.binaryTypeInfo)) {
      return "spelling"; // a text file holds binary values in Base64
    } else if (held instanceof Struct || held instanceof List) {
      return JsonLineParser.spells(declared, held) ? null : "changed";
    }
    String text = Losses.text(held);
    String kept = new String(declared, UTF_8);
    if (held instanceof byte[] && !Arrays.equals(text.getBytes(UTF_8), (byte[]) held)) {
      return "encoding";
    } else if (kept.equals(type instanceof CharTypeInfo ? text.replaceFirst(" +\\z", "") : text)) {
      return null;
    }
    return text.startsWith(kept) ? "cut" : "changed";
  }

  private static String ofTyped(Object held, Object declared) {
    if (held instanceof Number && declared instanceof Number) {
      BigDecimal one = Conformer.exact(held);
      BigDecimal other = Conformer.exact(declared);
      return one != null && other != null && one.compareTo(other) == 0 ? null : "rounded";
    }
    return timeOf(held) != null && timeOf(held).equals(timeOf(declared)) ? null : "cut";
  }

  /** A float or a double keeps a number if it gives the same digits back. */
  private static String ofNumber(String text, Number declared) {
    BigDecimal written;
    try {
      written = new BigDecimal(text);
    } catch (NumberFormatException other) {
      return Conformer.exact(declared) == null ? "spelling" : "changed";
    }
    BigDecimal kept = Conformer.exact(declared);
    if (kept == null) {
      return "rounded";
    } else if (kept.compareTo(written) == 0) {
      return "spelling";
    }
    boolean isBinary = declared instanceof Double || declared instanceof Float;
    return isBinary && Math.abs(written.scale()) < 2000
        && new BigDecimal(declared.doubleValue()).setScale(written.scale(), RoundingMode.HALF_EVEN).equals(written)
        ? "spelling" : "rounded";
  }

  private static LocalDateTime timeOf(Object value) {
    return value instanceof Moment ? ((Moment) value).inHive
        : value instanceof LocalDate ? ((LocalDate) value).atStartOfDay() : null;
  }

  private static LocalDateTime time(String text) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    int[] numbers = new int[6];
    Arrays.setAll(numbers, i -> parts.group(i + 1) == null ? 0 : Integer.parseInt(parts.group(i + 1)));
    int nanos = parts.group(7) == null ? 0 : Integer.parseInt((parts.group(7) + "00000000").substring(0, 9));
    try {
      return LocalDateTime.of(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], nanos);
    } catch (DateTimeException impossible) {
      return null;
    }
  }
}
