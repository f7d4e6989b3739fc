package harness.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Tasks;
import harness.decode.Entries;
import harness.decode.Moment;
import harness.decode.Struct;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Counts each kind of difference between the declared rows and the files' contents, with an example of each. */
final class Losses {
  private static final int SHOWN_CHARACTERS = 60;
  private final Map<String, Object> keys;
  private final boolean hasTimeFormats;
  private final boolean becomesParquet;
  private final ZoneId zoneOfNewFiles;
  private final Map<String, ObjectNode> found = new LinkedHashMap<>();
  private Conformer conformer;
  private int file;
  private long row;
  private boolean hasLines;
  private boolean needsInt96;

  Losses(Map<String, Object> keys, String newFormat, boolean hasTimeFormats) {
    this.hasTimeFormats = hasTimeFormats;
    becomesParquet = newFormat.equals("parquet");
    this.keys = keys;
    zoneOfNewFiles = becomesParquet ? ZoneId.systemDefault() : ZoneOffset.UTC;
  }

  void startFile(int number) {
    file = number;
    row = 0;
  }

  void compare(DeclaredRows rows, Object[] declared) throws IOException {
    row++;
    conformer = rows.conformer;
    hasLines = rows.hasLines();
    compare("", rows.held(this), new Struct(null, declared), rows.type);
  }

  private void compare(String column, Object held, Object declared, TypeInfo type) {
    if (held == null || declared == null) {
      boolean isText = type.getTypeName().matches("string|(var)?char.*");
      if (declared != null || (isText ? held != null : !isBlank(held))) {
        add(declared == null ? "nulled" : "changed", column, held, declared);
      }
    } else if (declared instanceof Struct && held instanceof Struct) {
      compareFields(column, (Struct) held, (Struct) declared, (StructTypeInfo) type);
    } else if (declared instanceof List && held instanceof List) {
      compareItems(column, (List<?>) held, (List<?>) declared, ((ListTypeInfo) type).getListElementTypeInfo());
    } else if (declared instanceof Entries && (held instanceof Entries || held instanceof Struct)) {
      Entries stored = held instanceof Entries ? (Entries) held : entriesOf((Struct) held);
      if (compareItems(column, stored.keys, ((Entries) declared).keys, ((MapTypeInfo) type).getMapKeyTypeInfo())) {
        compareItems(column, stored.values, ((Entries) declared).values, ((MapTypeInfo) type).getMapValueTypeInfo());
      }
    } else {
      String kind = Sameness.of(held, declared, type, hasTimeFormats);
      if (kind != null) {
        add(kind, column, held, declared);
      }
      if (declared instanceof Moment) {
        noteTime(column, (Moment) declared);
      }
    }
  }

  private void compareFields(String column, Struct held, Struct declared, StructTypeInfo type) {
    int[] positions = conformer.positions(held, type);
    boolean[] isDeclared = new boolean[held.values.length];
    String prefix = column.isEmpty() ? "" : column + ".";
    for (int i = 0; i < positions.length; i++) {
      String name = type.getAllStructFieldNames().get(i);
      compare(column.isEmpty() ? name : prefix + name, positions[i] < 0 ? null : held.values[positions[i]],
          declared.values[i], type.getAllStructFieldTypeInfos().get(i));
      if (positions[i] >= 0) {
        isDeclared[positions[i]] = true;
      }
    }
    for (int i = 0; i < isDeclared.length; i++) {
      if (!isDeclared[i] && !isBlank(held.values[i])) {
        String name = prefix + (held.names == null ? "field " + (i + 1) : held.names.get(i));
        Object key = keys.get(name.toLowerCase(Locale.ROOT));
        if (key == null || !Sameness.repeats(held.values[i], key)) {
          add("undeclared", name, held.values[i], null);
        }
      }
    }
  }

  private boolean compareItems(String column, List<?> held, List<?> declared, TypeInfo type) {
    if (held.size() != declared.size()) {
      add("cut", column, held, declared);
      return false;
    }
    for (int i = 0; i < held.size(); i++) {
      compare(column, held.get(i), declared.get(i), type);
    }
    return true;
  }

  /** Hive writes Parquet timestamps in UTC, and those of other formats as they are shown. */
  private void noteTime(String column, Moment time) {
    LocalDateTime written = time.inHive.atZone(zoneOfNewFiles).withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime();
    if (!written.equals(time.stored)) {
      add("shifted", column, new Moment(time.stored), new Moment(written));
    }
    if (becomesParquet && (written.getYear() < 1678 || written.getYear() > 2261)) {
      add("far", column, time, null);
    }
    needsInt96 |= written.getNano() % 1000 != 0 || !written.equals(time.inHive);
  }

  /** Returns the line in UTF-8, and counts it if the table's encoding cannot decode it. */
  byte[] recoded(byte[] line, Charset charset) {
    try {
      charset.newDecoder().decode(ByteBuffer.wrap(line));
    } catch (CharacterCodingException invalid) {
      add("encoding", "", line, null);
    }
    return new String(line, charset).getBytes(UTF_8);
  }

  void add(String kind, String column, Object held, Object declared) {
    ObjectNode loss = found.computeIfAbsent(kind, unused -> Tasks.JSON.createObjectNode()
        .put("kind", kind).put("column", column).put("file", file).put("row", row)
        .put("held", shown(held)).put("becomes", shown(declared)));
    loss.put("count", loss.path("count").asLong() + 1);
  }

  void report(ObjectNode answer) {
    answer.put("needs_int96", needsInt96).putArray("losses").addAll(found.values());
  }

  private static Entries entriesOf(Struct object) {
    Entries map = new Entries();
    for (int i = 0; i < object.values.length; i++) {
      map.add(object.names.get(i).getBytes(UTF_8), object.values[i]);
    }
    return map;
  }

  /** In a line of text, a field of spaces holds no value. */
  private boolean isBlank(Object value) {
    return value == null || (hasLines && value instanceof byte[] && text(value).matches(" *"));
  }

  static String shown(Object value) {
    String text = value instanceof byte[] ? "'" + text(value) + "'" : text(value);
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
  }

  static String text(Object value) {
    if (value instanceof byte[]) {
      return new String((byte[]) value, UTF_8);
    } else if (value instanceof BigDecimal) {
      return ((BigDecimal) value).toPlainString();
    } else if (value instanceof Moment) {
      return ((Moment) value).inHive.toString().replace('T', ' ');
    } else if (value instanceof Struct || value instanceof Entries) {
      return text(value instanceof Struct ? Arrays.asList(((Struct) value).values) : ((Entries) value).values);
    } else if (value instanceof List) {
      return ((List<?>) value).stream().map(Losses::shown).collect(Collectors.joining(", ", "[", "]"));
    }
    return value == null ? "NULL" : value.toString();
  }
}
