package harness.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import harness.Table;
import harness.decode.Digest;
import harness.decode.Entries;
import harness.decode.Moment;
import harness.decode.Struct;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Gives a value the type that the table declares, as Hive should. Where Hive does otherwise, the new
 * files differ from this, and so the proof fails.
 */
final class Conformer {
  private static final int REMEMBERED = 1000;
  private final boolean goesByPosition;
  private final boolean allowsRenames;
  private final Map<List<Object>, int[]> matches = new HashMap<>();

  Conformer(Table table) {
    goesByPosition = Boolean.parseBoolean(table.properties.getProperty("parquet.column.index.access"));
    allowsRenames = table.format.equals("orc");
  }

  Object conform(Object value, TypeInfo type) {
    if (type instanceof StructTypeInfo && value instanceof Struct) {
      List<TypeInfo> types = ((StructTypeInfo) type).getAllStructFieldTypeInfos();
      int[] positions = positions((Struct) value, (StructTypeInfo) type);
      Object[] values = new Object[positions.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = positions[i] < 0 ? null : conform(((Struct) value).values[positions[i]], types.get(i));
      }
      return new Struct(null, values);
    } else if (type instanceof ListTypeInfo && value instanceof List) {
      List<Object> items = new ArrayList<>();
      ((List<?>) value).forEach(item -> items.add(conform(item, ((ListTypeInfo) type).getListElementTypeInfo())));
      return items;
    } else if (type instanceof MapTypeInfo && value instanceof Entries) {
      return conform((Entries) value, (MapTypeInfo) type);
    }
    return type instanceof PrimitiveTypeInfo ? primitive(value, type) : null;
  }

  /** Of two entries with one key, the later wins. */
  private Entries conform(Entries stored, MapTypeInfo type) {
    Entries map = new Entries();
    Map<Long, Integer> seen = new HashMap<>();
    for (int i = 0; i < stored.keys.size(); i++) {
      Object key = conform(stored.keys.get(i), type.getMapKeyTypeInfo());
      Object value = conform(stored.values.get(i), type.getMapValueTypeInfo());
      Integer earlier = seen.putIfAbsent(Digest.of(key), map.keys.size());
      if (earlier == null) {
        map.add(key, value);
      } else {
        map.values.set(earlier, value);
      }
    }
    return map;
  }

  /** Returns the position of each declared field among the stored ones, or -1. */
  int[] positions(Struct stored, StructTypeInfo type) {
    List<String> declared = type.getAllStructFieldNames();
    if (stored.names == null || goesByPosition) {
      int[] positions = new int[declared.size()];
      Arrays.setAll(positions, i -> i < stored.values.length ? i : -1);
      return positions;
    } else if (matches.size() > REMEMBERED) {
      matches.clear();
    }
    return matches.computeIfAbsent(Arrays.asList(stored.names, declared), key -> byName(stored.names, declared));
  }

  private int[] byName(List<String> stored, List<String> declared) {
    List<String> names = new ArrayList<>();
    stored.forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
    Set<String> wanted = new HashSet<>();
    declared.forEach(name -> wanted.add(name.toLowerCase(Locale.ROOT)));
    int[] positions = new int[declared.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = names.lastIndexOf(declared.get(i).toLowerCase(Locale.ROOT));
      if (positions[i] < 0 && allowsRenames && i < names.size() && !wanted.contains(names.get(i))) {
        positions[i] = i;
      }
    }
    return positions;
  }

  static Object primitive(Object value, TypeInfo type) {
    if (value == null) {
      return null;
    }
    switch (((PrimitiveTypeInfo) type).getPrimitiveCategory()) {
      case BOOLEAN:
        return value instanceof Boolean ? value : null;
      case BYTE:
        return whole(value, Byte.SIZE);
      case SHORT:
        return whole(value, Short.SIZE);
      case INT:
        return whole(value, Integer.SIZE);
      case LONG:
        return whole(value, Long.SIZE);
      case FLOAT:
        return value instanceof Number ? (Object) ((Number) value).floatValue() : null;
      case DOUBLE:
        return value instanceof Number ? (Object) ((Number) value).doubleValue() : null;
      case DECIMAL:
        BigDecimal exact = exact(value);
        exact = exact == null ? null : exact.setScale(((DecimalTypeInfo) type).scale(), RoundingMode.HALF_UP);
        return exact == null || exact.precision() > ((DecimalTypeInfo) type).precision() ? null : exact;
      case DATE:
        return value instanceof Moment ? ((Moment) value).inHive.toLocalDate() : value instanceof LocalDate ? value : null;
      case TIMESTAMP:
        return value instanceof LocalDate ? new Moment(((LocalDate) value).atStartOfDay()) : value instanceof Moment ? value : null;
      case BINARY:
        return value instanceof byte[] ? value : null;
      default:
        return text(value, type);
    }
  }

  /** Returns null for what is not a finite number. */
  static BigDecimal exact(Object value) {
    boolean isFinite = value instanceof Number && Double.isFinite(((Number) value).doubleValue());
    return value instanceof BigDecimal ? (BigDecimal) value : isFinite ? new BigDecimal(value.toString()) : null;
  }

  private static Long whole(Object value, int bits) {
    if (value instanceof Long) {
      return (Long) value << Long.SIZE - bits >> Long.SIZE - bits == (Long) value ? (Long) value : null;
    }
    BigDecimal exact = exact(value);
    return exact == null || exact.toBigInteger().bitLength() >= bits ? null : exact.longValue();
  }

  private static byte[] text(Object value, TypeInfo type) {
    if (value instanceof List || value instanceof Struct || value instanceof Entries) {
      return null;
    }
    String text = Losses.text(value);
    if (type instanceof BaseCharTypeInfo) {
      int length = Math.min(((BaseCharTypeInfo) type).getLength(), text.codePointCount(0, text.length()));
      text = text.substring(0, text.offsetByCodePoints(0, length));
    }
    return (type instanceof CharTypeInfo ? text.replaceFirst(" +\\z", "") : text).getBytes(UTF_8);
  }
}
