package harness.audit;

import harness.Table;
import harness.decode.Entries;
import harness.decode.Struct;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.lazy.LazySerDeParameters;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Splits a line of ROW FORMAT DELIMITED at the separators that the table declares. */
final class DelimitedParser implements LineParser {
  private final StructTypeInfo type;
  private final LazySerDeParameters declared;
  private final byte[] nothing;
  private final Charset charset;

  DelimitedParser(Table table, StructTypeInfo type) throws IOException {
    this.type = type;
    try {
      declared = new LazySerDeParameters(table.conf, HiveLines.properties(table), table.serde);
    } catch (SerDeException problem) {
      throw new IOException(problem.getMessage());
    }
    nothing = declared.getNullSequence().copyBytes();
    charset = Charset.forName(table.properties.getProperty("serialization.encoding", "UTF-8"));
  }

  @Override
  public Object parse(byte[] line, Losses losses) {
    return fields(charset.equals(StandardCharsets.UTF_8) ? line : losses.recoded(line, charset), type, 0);
  }

  private Struct fields(byte[] text, StructTypeInfo struct, int level) {
    List<TypeInfo> types = struct.getAllStructFieldTypeInfos();
    boolean takesRest = level == 0 && declared.isLastColumnTakesRest();
    List<byte[]> parts = split(text, level, takesRest ? types.size() : Integer.MAX_VALUE);
    Object[] values = new Object[parts.size()];
    Arrays.setAll(values, i -> value(parts.get(i), i < types.size() ? types.get(i) : null, level + 1));
    return new Struct(null, values);
  }

  private Object value(byte[] text, TypeInfo kind, int level) {
    if (Arrays.equals(text, nothing)) {
      return null;
    } else if (kind instanceof StructTypeInfo) {
      return fields(text, (StructTypeInfo) kind, level);
    } else if (!(kind instanceof ListTypeInfo || kind instanceof MapTypeInfo)) {
      return declared.isEscaped() ? unescaped(text) : text;
    }
    List<byte[]> parts = text.length == 0 ? new ArrayList<>() : split(text, level, Integer.MAX_VALUE);
    if (kind instanceof ListTypeInfo) {
      List<Object> items = new ArrayList<>();
      parts.forEach(part -> items.add(value(part, ((ListTypeInfo) kind).getListElementTypeInfo(), level + 1)));
      return items;
    }
    Entries map = new Entries();
    for (byte[] part : parts) {
      List<byte[]> pair = split(part, level + 1, 2);
      map.add(value(pair.get(0), ((MapTypeInfo) kind).getMapKeyTypeInfo(), level + 2),
          pair.size() < 2 ? null : value(pair.get(1), ((MapTypeInfo) kind).getMapValueTypeInfo(), level + 2));
    }
    return map;
  }

  private List<byte[]> split(byte[] text, int level, int most) {
    List<byte[]> parts = new ArrayList<>();
    byte separator = declared.getSeparators()[level];
    int start = 0;
    for (int i = 0; i < text.length && parts.size() + 1 < most; i++) {
      if (text[i] == separator) {
        parts.add(Arrays.copyOfRange(text, start, i));
        start = i + 1;
      } else if (declared.isEscaped() && text[i] == declared.getEscapeChar()) {
        i++;
      }
    }
    parts.add(Arrays.copyOfRange(text, start, text.length));
    return parts;
  }

  private byte[] unescaped(byte[] text) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(text.length);
    for (int i = 0; i < text.length; i++) {
      boolean isEscape = text[i] == declared.getEscapeChar() && i + 1 < text.length;
      byte next = isEscape ? text[++i] : text[i];
      plain.write(isEscape && next == 'n' ? '\n' : isEscape && next == 'r' ? '\r' : next);
    }
    return plain.toByteArray();
  }
}
