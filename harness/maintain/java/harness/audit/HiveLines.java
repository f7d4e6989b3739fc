package harness.audit;

import harness.Table;
import harness.decode.Entries;
import harness.decode.Moment;
import harness.decode.Struct;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.common.type.Date;
import org.apache.hadoop.hive.common.type.HiveBaseChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.Text;

/** Parses a line with the table's own SerDe. {@link Losses} compares the result with the line itself. */
final class HiveLines {
  private final AbstractSerDe serde;
  private final ObjectInspector inspector;

  HiveLines(Table table) throws IOException {
    // HCatalog's JSON SerDe is a thin wrapper around Hive's own, and is not always on the class path.
    String name = table.serde.endsWith(".JsonSerDe") ? "org.apache.hadoop.hive.serde2.JsonSerDe" : table.serde;
    try {
      serde = (AbstractSerDe) Class.forName(name).getConstructor().newInstance();
      serde.initialize(table.conf, properties(table), null);
      inspector = serde.getObjectInspector();
    } catch (ReflectiveOperationException | SerDeException problem) {
      throw new IOException("The SerDe cannot be started: " + problem);
    }
  }

  static Properties properties(Table table) {
    Properties all = new Properties();
    all.putAll(table.properties);
    all.put("columns", String.join("\0", table.names));
    all.put("column.name.delimiter", "\0");
    all.put("columns.types", table.types.stream().map(TypeInfo::getTypeName).collect(Collectors.joining(":")));
    return all;
  }

  Object read(byte[] line) throws IOException {
    try {
      return plain(serde.deserialize(new Text(line)), inspector);
    } catch (SerDeException problem) {
      throw new IOException("Hive cannot read the line " + Losses.shown(line) + ".");
    }
  }

  /** Returns the value of a partition key. */
  static Object parse(String text, TypeInfo type) {
    ObjectInspector wanted = TypeInfoUtils.getStandardJavaObjectInspectorFromTypeInfo(type);
    Object value = ObjectInspectorConverters
        .getConverter(PrimitiveObjectInspectorFactory.javaStringObjectInspector, wanted).convert(text);
    return Conformer.primitive(plain(value, wanted), type);
  }

  private static Object plain(Object value, ObjectInspector inspector) {
    if (value == null) {
      return null;
    } else if (inspector instanceof PrimitiveObjectInspector) {
      PrimitiveObjectInspector primitive = (PrimitiveObjectInspector) inspector;
      Object written = primitive.preferWritable() ? primitive.getPrimitiveWritableObject(value) : null;
      return written instanceof Text ? ((Text) written).copyBytes() : plain(primitive.getPrimitiveJavaObject(value));
    } else if (inspector instanceof ListObjectInspector) {
      ListObjectInspector list = (ListObjectInspector) inspector;
      List<Object> items = new ArrayList<>();
      list.getList(value).forEach(item -> items.add(plain(item, list.getListElementObjectInspector())));
      return items;
    } else if (inspector instanceof MapObjectInspector) {
      MapObjectInspector map = (MapObjectInspector) inspector;
      Entries entries = new Entries();
      map.getMap(value).forEach((key, item) ->
          entries.add(plain(key, map.getMapKeyObjectInspector()), plain(item, map.getMapValueObjectInspector())));
      return entries;
    }
    StructObjectInspector struct = (StructObjectInspector) inspector;
    List<? extends StructField> fields = struct.getAllStructFieldRefs();
    Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = plain(struct.getStructFieldData(value, fields.get(i)), fields.get(i).getFieldObjectInspector());
    }
    return new Struct(null, values);
  }

  private static Object plain(Object value) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    } else if (value instanceof String || value instanceof HiveBaseChar) {
      return (value instanceof String ? (String) value : ((HiveBaseChar) value).getValue()).getBytes(StandardCharsets.UTF_8);
    } else if (value instanceof HiveDecimal) {
      return ((HiveDecimal) value).bigDecimalValue();
    } else if (value instanceof Date) {
      return LocalDate.ofEpochDay(((Date) value).toEpochDay());
    } else if (value instanceof Timestamp) {
      Timestamp time = (Timestamp) value;
      return new Moment(LocalDateTime.ofEpochSecond(time.toEpochSecond(), time.getNanos(), ZoneOffset.UTC));
    }
    return value;
  }
}
