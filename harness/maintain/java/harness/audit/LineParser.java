package harness.audit;

import harness.Table;
import java.io.IOException;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;

/** Finds all the fields that a line holds, without Hive's SerDe. */
interface LineParser {
  Object parse(byte[] line, Losses losses) throws IOException;

  static LineParser of(Table table, StructTypeInfo type) throws IOException {
    if (table.serde.endsWith(".JsonSerDe")) {
      return new JsonLineParser();
    }
    return table.serde.endsWith(".OpenCSVSerde") ? new CsvParser(table) : new DelimitedParser(table, type);
  }
}
