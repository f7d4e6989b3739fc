package harness.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Table;
import harness.Tasks;
import harness.decode.Digest;
import harness.decode.Rows;
import harness.decode.TextRows;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * Reads one partition's files for a conversion. It counts what the table's definition does not carry
 * over, and sums the hashes of the rows and of each column that it does carry over.
 */
public final class Audit {
  private final Table table;
  private final Losses losses;
  private final List<String> columns = new ArrayList<>();
  private final Map<String, String> keyTexts = new LinkedHashMap<>();
  private final Map<String, Object> keys = new LinkedHashMap<>();

  public Audit(Table table, JsonNode task) {
    this.table = table;
    task.get("columns").forEach(name -> columns.add(name.asText()));
    for (JsonNode key : task.get("keys")) {
      String name = key.get("name").asText();
      keyTexts.put(name, key.get("value").textValue());
      keys.put(name, HiveLines.parse(keyTexts.get(name), TypeInfoUtils.getTypeInfoFromTypeString(key.get("type").asText())));
    }
    losses = new Losses(keys, task.get("becomes").asText(), table.properties.containsKey("timestamp.formats"));
  }

  public void run(List<Path> files, ObjectNode answer) throws IOException {
    int[] positions = columns.stream().mapToInt(table.names::indexOf).toArray();
    long[] ofKeys = columns.stream().mapToLong(name -> Digest.of(keys.get(name))).toArray();
    long[] sums = new long[columns.size()];
    ObjectNode headers = answer.putObject("headers");
    long rows = 0;
    long sum = 0;
    for (int number = 0; number < files.size(); number++) {
      if (table.length(files.get(number)) == 0) {
        continue;
      }
      losses.startFile(number);
      try (DeclaredRows declared = new DeclaredRows(table, files.get(number))) {
        for (Object[] row; (row = declared.next()) != null; rows++) {
          losses.compare(declared, row);
          long hash = 0;
          for (int i = 0; i < sums.length; i++) {
            long value = positions[i] < 0 ? ofKeys[i] : Digest.of(row[positions[i]]);
            sums[i] += value;
            hash = Digest.mix(hash, value);
          }
          sum += hash;
        }
        noteTheRest(declared.rows, headers, number);
      } catch (IOException | RuntimeException | LinkageError problem) {
        answer.put("problem", Tasks.describe(problem)).put("file", number);
        return;
      }
    }
    ArrayNode ofColumns = answer.put("rows", rows).put("sum", sum).putArray("sums");
    for (long each : sums) {
      ofColumns.add(each);
    }
    losses.report(answer);
  }

  /** Counts what a file holds beside its rows. The caller finds the headers that are not like the others. */
  private void noteTheRest(Rows file, ObjectNode headers, int number) {
    losses.startFile(number);
    keyTexts.forEach((name, text) -> {
      if (text != null && keys.get(name) == null) {
        losses.add("nulled", "the partition key " + name, text.getBytes(StandardCharsets.UTF_8), null);
      }
    });
    if (file.valuesInFooter() != null) {
      losses.add("undeclared", "", file.valuesInFooter(), null);
    }
    if (file instanceof TextRows) {
      ((TextRows) file).footer().forEach(line -> losses.add("footer", "", ((List<?>) line).get(0), null));
      StringBuilder header = new StringBuilder();
      ((TextRows) file).header().forEach(line -> header.append(Losses.text(((List<?>) line).get(0))).append(' '));
      headers.withArray(header.toString().trim()).add(number);
    }
  }
}
