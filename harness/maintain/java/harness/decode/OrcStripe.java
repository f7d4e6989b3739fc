package harness.decode;

import static org.apache.orc.OrcProto.Stream.Kind.DATA;
import static org.apache.orc.OrcProto.Stream.Kind.DICTIONARY_DATA;
import static org.apache.orc.OrcProto.Stream.Kind.LENGTH;
import static org.apache.orc.OrcProto.Stream.Kind.PRESENT;
import static org.apache.orc.OrcProto.Stream.Kind.SECONDARY;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.orc.OrcProto;

/** Assembles the columns of one stripe from its streams. */
final class OrcStripe {
  private static final LocalDate EPOCH = LocalDate.of(2015, 1, 1);
  private final OrcProto.Footer file;
  private final OrcProto.StripeFooter stripe;
  private final Map<String, Bytes> streams;
  private final boolean interprets;
  private final boolean isJulian;

  OrcStripe(OrcProto.Footer file, OrcProto.StripeFooter stripe, Map<String, Bytes> streams, boolean interprets) {
    this.file = file;
    this.stripe = stripe;
    this.streams = streams;
    this.interprets = interprets;
    // Of the writers that name no calendar, only the one in Java, which is number 0, used the Julian.
    isJulian = file.hasCalendar()
        ? file.getCalendar() != OrcProto.CalendarKind.PROLEPTIC_GREGORIAN : file.getWriter() == 0;
  }

  static String key(int column, OrcProto.Stream.Kind kind) {
    return column + " " + kind;
  }

  Values column(int id) throws IOException {
    Values values = present(id);
    if (!streams.containsKey(key(id, PRESENT))) {
      return values;
    }
    Runs isPresent = OrcEncodings.bits(stream(id, PRESENT));
    return () -> isPresent.next() == 0 ? null : values.next();
  }

  private Values present(int id) throws IOException {
    OrcProto.Type type = file.getTypes(id);
    List<Values> children = new ArrayList<>();
    for (int child : type.getSubtypesList()) {
      children.add(column(child));
    }
    Bytes data = stream(id, DATA);
    Runs numbers = integers(id, DATA, true);
    Runs bytes = OrcEncodings.bytes(data);
    Runs lengths = integers(id, LENGTH, false);
    switch (type.getKind()) {
      case BOOLEAN:
        Runs bits = OrcEncodings.bits(data);
        return () -> bits.next() != 0;
      case BYTE:
        return () -> (long) (byte) bytes.next();
      case SHORT:
      case INT:
      case LONG:
        return numbers::next;
      case DATE:
        return interprets ? () -> Moment.date(numbers.next(), isJulian) : numbers::next;
      case FLOAT:
        return () -> Float.intBitsToFloat((int) data.littleEndian(4));
      case DOUBLE:
        return () -> Double.longBitsToDouble(data.littleEndian(8));
      case DECIMAL:
        Runs scales = integers(id, SECONDARY, true);
        return () -> new BigDecimal(OrcEncodings.bigVarint(data), (int) scales.next());
      case TIMESTAMP:
      case TIMESTAMP_INSTANT:
        return timestamps(numbers, integers(id, SECONDARY, false), type.getKind());
      case STRUCT:
        List<String> names = new ArrayList<>(type.getFieldNamesList());
        return () -> {
          Object[] values = new Object[children.size()];
          for (int i = 0; i < values.length; i++) {
            values[i] = children.get(i).next();
          }
          return new Struct(names, values);
        };
      case LIST:
        return () -> {
          List<Object> items = new ArrayList<>();
          for (long left = lengths.next(); left > 0; left--) {
            items.add(children.get(0).next());
          }
          return items;
        };
      case MAP:
        return () -> {
          Entries map = new Entries();
          for (long left = lengths.next(); left > 0; left--) {
            map.add(children.get(0).next(), children.get(1).next());
          }
          return map;
        };
      case UNION:
        return () -> {
          long tag = bytes.next();
          return Arrays.asList(tag, children.get((int) tag).next());
        };
      default:
        return texts(id, data, lengths);
    }
  }

  private Values texts(int id, Bytes data, Runs lengths) throws IOException {
    if (!stripe.getColumns(id).getKind().name().startsWith("DICTIONARY")) {
      return () -> data.take(lengths.next());
    }
    byte[][] dictionary = new byte[stripe.getColumns(id).getDictionarySize()][];
    Bytes words = stream(id, DICTIONARY_DATA);
    for (int i = 0; i < dictionary.length; i++) {
      dictionary[i] = words.take(lengths.next());
    }
    Runs indexes = integers(id, DATA, false);
    return () -> dictionary[(int) indexes.next()];
  }

  /** Seconds count from the start of 2015 in the writer's time zone. */
  private Values timestamps(Runs seconds, Runs fractions, OrcProto.Type.Kind kind) {
    String name = kind == OrcProto.Type.Kind.TIMESTAMP ? stripe.getWriterTimezone() : "UTC";
    byte[] nameBytes = name.getBytes(StandardCharsets.UTF_8);
    TimeZone zone = name.isEmpty() ? TimeZone.getDefault() : TimeZone.getTimeZone(name);
    long start = EPOCH.atStartOfDay(zone.toZoneId()).toEpochSecond();
    ZoneId shownIn = kind == OrcProto.Type.Kind.TIMESTAMP ? ZoneOffset.UTC : ZoneId.systemDefault();
    return () -> {
      long second = start + seconds.next();
      long fraction = fractions.next();
      long nanos = fraction >> 3;
      for (long zeros = (fraction & 7) == 0 ? 0 : (fraction & 7) + 1; zeros > 0; zeros--) {
        nanos *= 10;
      }
      // Before 1970, writers round the seconds up if the time has a millisecond or more.
      second -= second < 0 && nanos > 999_999 ? 1 : 0;
      if (!interprets) {
        return Arrays.asList(second + Math.floorDiv(nanos, 1_000_000_000L), Math.floorMod(nanos, 1_000_000_000L), nameBytes);
      }
      return new Moment(Moment.time(second + zone.getOffset(second * 1000) / 1000, nanos, isJulian), shownIn);
    };
  }

  private Runs integers(int id, OrcProto.Stream.Kind kind, boolean isSigned) {
    return stripe.getColumns(id).getKind().name().endsWith("_V2")
        ? OrcEncodings.secondVersion(stream(id, kind), isSigned)
        : OrcEncodings.firstVersion(stream(id, kind), isSigned);
  }

  private Bytes stream(int id, OrcProto.Stream.Kind kind) {
    return streams.getOrDefault(key(id, kind), new Bytes(new byte[0]));
  }
}
