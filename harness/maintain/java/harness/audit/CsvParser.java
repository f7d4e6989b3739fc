package harness.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import harness.Table;
import harness.decode.Struct;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** Splits a line as RFC 4180 does. A backslash escapes only where the table says so. */
final class CsvParser implements LineParser {
  private final char separator;
  private final char quote;
  private final char escape;
  private final Charset charset;

  CsvParser(Table table) {
    separator = table.properties.getProperty("separatorChar", ",").charAt(0);
    quote = table.properties.getProperty("quoteChar", "\"").charAt(0);
    escape = table.properties.getProperty("escapeChar", String.valueOf(quote)).charAt(0);
    charset = Charset.forName(table.properties.getProperty("serialization.encoding", "UTF-8"));
  }

  @Override
  public Object parse(byte[] bytes, Losses losses) {
    String line = new String(losses.recoded(bytes, charset), UTF_8);
    List<byte[]> fields = new ArrayList<>();
    StringBuilder field = new StringBuilder();
    boolean isQuoted = false;
    for (int i = 0; i < line.length(); i++) {
      char now = line.charAt(i);
      int next = i + 1 < line.length() ? line.charAt(i + 1) : -1;
      boolean escapes = now == escape && escape != quote && (next == quote || next == escape);
      if (escapes || (isQuoted && now == quote && next == quote)) {
        field.append(line.charAt(++i));
      } else if (now == quote && (isQuoted || field.toString().trim().isEmpty())) {
        field.setLength(isQuoted ? field.length() : 0);
        isQuoted = !isQuoted;
      } else if (now == separator && !isQuoted) {
        fields.add(field.toString().getBytes(UTF_8));
        field.setLength(0);
      } else {
        field.append(now);
      }
    }
    if (isQuoted) {
      losses.add("split", "", bytes, null);
    } else if (!line.isEmpty()) {
      fields.add(field.toString().getBytes(UTF_8));
    }
    return new Struct(null, fields.toArray());
  }
}
