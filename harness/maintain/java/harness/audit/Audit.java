package harness.audit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Table;
import harness.Tasks;
import harness.decode.Digest;
import java.io.IOException;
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
  private final Map<String, Object> keys = new LinkedHashMap<>();

  public Audit(Table table, JsonNode task) {
    this.table = table;
    task.get("columns").forEach(name -> columns.add(name.asText()));
    for (JsonNode key : task.get("keys")) {
      keys.put(key.get("name").asText(), HiveLines.parse(
          key.get("value").textValue(), TypeInfoUtils.getTypeInfoFromTypeString(key.get("type").asText())));
    }
    losses = new Losses(keys, task.get("becomes").asText());
  }

  public void run(List<Path> files, ObjectNode answer) throws IOException {
    int[] positions = columns.stream().mapToInt(table.names::indexOf).toArray();
    long[] ofKeys = columns.stream().mapToLong(name -> Digest.of(keys.get(name))).toArray();
    long[] sums = new long[columns.size()];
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
}
