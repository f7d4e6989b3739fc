package harness.decode;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;

/** Turns stored values into lists, maps, decimals, dates and timestamps, after LogicalTypes.md. */
final class ParquetMeaning {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private final boolean isJulian;
  private final boolean isInt96Julian;
  private final ZoneId zoneOfInt96;

  ParquetMeaning(String createdBy, Map<String, String> keys) {
    boolean isFromJava = createdBy != null && createdBy.startsWith("parquet-mr");
    String spark = keys.get("org.apache.spark.version");
    if (keys.containsKey("writer.date.proleptic")) {
      isJulian = !Boolean.parseBoolean(keys.get("writer.date.proleptic"));
    } else if (spark != null) {
      isJulian = spark.matches("[12]\\..*") || keys.containsKey("org.apache.spark.legacyDateTime");
    } else {
      isJulian = isFromJava;
    }
    // Spark has a flag of its own for INT96, and Hive's flag covers only dates.
    isInt96Julian = spark == null ? isFromJava || isJulian
        : spark.matches("([12]|3\\.0)\\..*") || keys.containsKey("org.apache.spark.legacyINT96");
    // Hive applies a time zone to INT96 only in files that parquet-java wrote.
    String zone = keys.getOrDefault("writer.time.zone", ZoneId.systemDefault().getId());
    zoneOfInt96 = isFromJava ? ZoneId.of(zone) : ZoneOffset.UTC;
  }

  void explain(ParquetField field) {
    field.children.forEach(this::explain);
    field.meaning = field.children.isEmpty() ? ofLeaf(field.element) : ofGroup(field);
  }

  private static UnaryOperator<Object> ofGroup(ParquetField group) {
    ConvertedType kind = group.element.converted_type;
    ParquetField inner = group.children.get(0);
    if (group.children.size() > 1 || !inner.isRepeated() || kind == null) {
      return UnaryOperator.identity();
    } else if (kind != ConvertedType.LIST) {
      return value -> {
        Entries map = new Entries();
        for (Object entry : (List<?>) only(value)) {
          map.add(only(entry), ((Struct) entry).values[1]);
        }
        return map;
      };
    }
    String name = inner.element.name;
    if (inner.children.size() == 1 && !name.equals("array") && !name.endsWith("_tuple")) {
      inner.meaning = ParquetMeaning::only;
    }
    return ParquetMeaning::only;
  }

  private UnaryOperator<Object> ofLeaf(SchemaElement column) {
    LogicalType logical = column.logicalType;
    ConvertedType kind = column.converted_type;
    if (column.type == Type.INT96) {
      return this::ofInt96;
    } else if (logical != null && logical.isSetTIMESTAMP()) {
      TimeUnit unit = logical.getTIMESTAMP().unit;
      long perSecond = unit.isSetMILLIS() ? 1_000 : unit.isSetMICROS() ? 1_000_000 : 1_000_000_000;
      return timestamps(perSecond, logical.getTIMESTAMP().isAdjustedToUTC);
    } else if (kind == null) {
      return UnaryOperator.identity();
    }
    switch (kind) {
      case TIMESTAMP_MILLIS:
        return timestamps(1_000, true);
      case TIMESTAMP_MICROS:
        return timestamps(1_000_000, true);
      case DATE:
        return days -> Moment.date((Long) days, isJulian);
      case DECIMAL:
        return digits -> digits instanceof Long
            ? BigDecimal.valueOf((Long) digits, column.scale)
            : new BigDecimal(new BigInteger((byte[]) digits), column.scale);
      case UINT_32:
        return bits -> (Long) bits & 0xffffffffL;
      case UINT_64:
        return bits -> new BigDecimal(Long.toUnsignedString((Long) bits));
      default:
        return UnaryOperator.identity();
    }
  }

  private UnaryOperator<Object> timestamps(long perSecond, boolean isInstant) {
    ZoneId zone = isInstant ? ZoneId.systemDefault() : ZoneOffset.UTC;
    return value -> {
      long nanos = Math.floorMod((Long) value, perSecond) * (1_000_000_000 / perSecond);
      long seconds = Math.floorDiv((Long) value, perSecond);
      return new Moment(Moment.time(seconds, nanos, isJulian && isInstant), zone);
    };
  }

  private Object ofInt96(Object value) {
    ByteBuffer parts = ByteBuffer.wrap((byte[]) value).order(ByteOrder.LITTLE_ENDIAN);
    long nanos = parts.getLong();
    long seconds = (parts.getInt() - JULIAN_DAY_OF_1970) * 86_400;
    return new Moment(Moment.time(seconds, nanos, isInt96Julian), zoneOfInt96);
  }

  private static Object only(Object struct) {
    return ((Struct) struct).values[0];
  }
}
