package harness.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import harness.decode.Digest;
import harness.decode.Struct;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads a line of JSON token by token, so that it sees repeated keys and each number's own digits. */
final class JsonLineParser implements LineParser {
  private static final JsonFactory FACTORY = new JsonFactory();

  @Override
  public Object parse(byte[] line, Losses losses) throws IOException {
    try (JsonParser tokens = FACTORY.createParser(losses.recoded(line, UTF_8))) {
      Object row = tokens.nextToken() == null ? null : value(tokens);
      int end = (int) tokens.getCurrentLocation().getByteOffset();
      String rest = end < 0 || end >= line.length ? "" : new String(line, end, line.length - end, UTF_8);
      if (!rest.matches("[\\s,]*")) {
        losses.add("undeclared", "", rest.getBytes(UTF_8), null);
      }
      return row instanceof Struct ? row : new Struct(null, new Object[0]);
    }
  }

  /** Hive gives an object or an array under STRING as its JSON text. */
  static boolean spells(byte[] text, Object held) {
    try (JsonParser tokens = FACTORY.createParser(text)) {
      return tokens.nextToken() != null && Digest.of(value(tokens)) == Digest.of(held);
    } catch (IOException other) {
      return false;
    }
  }

  private static Object value(JsonParser tokens) throws IOException {
    List<Object> values = new ArrayList<>();
    switch (tokens.getCurrentToken()) {
      case START_OBJECT:
        List<String> names = new ArrayList<>();
        while (tokens.nextToken() != JsonToken.END_OBJECT) {
          names.add(tokens.getCurrentName());
          tokens.nextToken();
          values.add(value(tokens));
        }
        return new Struct(names, values.toArray());
      case START_ARRAY:
        while (tokens.nextToken() != JsonToken.END_ARRAY) {
          values.add(value(tokens));
        }
        return values;
      case VALUE_NULL:
        return null;
      default:
        return tokens.getText().getBytes(UTF_8);
    }
  }
}
