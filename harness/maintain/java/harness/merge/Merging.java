package harness.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.Table;
import harness.Tasks;
import harness.decode.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;

/** Sorts files by their kind, and merges those of each kind into one new file. */
public final class Merging {
  private final Table table;
  private final Path folder;
  private final JsonNode order;

  public Merging(Table table, JsonNode task) {
    this.table = table;
    folder = new Path(task.get("folder").asText());
    order = task.path("order");
  }

  /** Each of the answer's `merges` has the numbers of its `files`, and what was `made` or a `problem`. */
  public void run(List<Path> files, ObjectNode answer) throws IOException {
    ArrayNode merges = answer.putArray("merges");
    Map<String, List<Integer>> kinds = new LinkedHashMap<>();
    List<Integer> empty = new ArrayList<>();
    for (int number = 0; number < files.size(); number++) {
      if (table.length(files.get(number)) == 0) {
        empty.add(number);
        continue;
      }
      try (Rows rows = table.decode(files.get(number), false)) {
        if (rows.valuesInFooter() != null) {
          throw new IOException("The file's footer holds " + rows.valuesInFooter() + ", which a merged file would lose.");
        }
        kinds.computeIfAbsent(rows.traits(), traits -> new ArrayList<>()).add(number);
      } catch (IOException | RuntimeException | LinkageError problem) {
        merges.addObject().put("problem", Tasks.describe(problem)).putArray("files").add(number);
      }
    }
    for (List<Integer> numbers : kinds.values()) {
      List<Path> alike = new ArrayList<>();
      numbers.forEach(number -> alike.add(files.get(number)));
      numbers.addAll(empty);
      empty.clear();
      if (numbers.size() > 1) {
        ObjectNode merge = merges.addObject();
        numbers.forEach(merge.putArray("files")::add);
        try {
          merge(alike).forEach(merge.putArray("made")::add);
        } catch (IOException | RuntimeException | LinkageError problem) {
          merge.put("problem", Tasks.describe(problem)).remove("made");
        }
      }
    }
  }

  private List<String> merge(List<Path> files) throws IOException {
    TextFormat text = new TextFormat(table);
    Format format = table.format.equals("text") ? text
        : table.format.equals("orc") ? new OrcFormat(table) : new ParquetFormat(table);
    CompressionCodec codec = format == text ? table.codec(files.get(0)) : null;
    // A task that is tried again must not write into the first attempt's file.
    Path merged = new Path(folder, UUID.randomUUID() + (codec == null ? "" : codec.getDefaultExtension()));
    if (order.size() > 0) {
      new SortedMerge(table, format, order).merge(files, merged);
    } else {
      try (Format.Output output = format.create(merged, files.get(0))) {
        for (Path file : files) {
          output.copyAll(file);
        }
      }
    }
    List<String> made = new ArrayList<>();
    made.add(merged.getName());
    made.addAll(text.keepFooters(files, folder));
    return made;
  }
}
