package harness;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import harness.audit.Audit;
import harness.audit.MergeProof;
import harness.merge.Merging;
import harness.merge.TextFormat;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Carries out the tasks of harness/maintain/work/tasks.py. A task and its answer are a line of JSON each. */
public final class Tasks {
  public static final ObjectMapper JSON = new ObjectMapper().enable(JsonGenerator.Feature.ESCAPE_NON_ASCII);

  private Tasks() {}

  /** Serves tasks on local files, for a server that does not run {@link HiveFunction}. */
  public static void main(String[] arguments) throws IOException {
    PrintStream answers = System.out;
    System.setOut(System.err);
    Configuration conf = new Configuration();
    conf.setClass("fs.file.impl", RawLocalFileSystem.class, FileSystem.class);
    BufferedReader tasks = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String task; (task = tasks.readLine()) != null; ) {
      answers.println(answer(conf, task));
    }
  }

  static String answer(Configuration conf, String line) throws IOException {
    JsonNode task = JSON.readTree(line);
    ObjectNode answer = JSON.createObjectNode();
    answer.set("number", task.get("number"));
    List<Path> files = new ArrayList<>();
    task.get("files").forEach(file -> files.add(new Path(file.asText())));
    try {
      Table table = new Table(conf, task.get("table"));
      switch (task.get("verb").asText()) {
        case "merge":
          new Merging(table, task).run(files, answer);
          break;
        case "prove":
          MergeProof.check(table, files, task.get("old_files").asInt());
          break;
        case "frame":
          answer.putArray("made").add(new TextFormat(table).frame(files.get(0), task));
          break;
        default:
          new Audit(table, task).run(files, answer);
      }
    } catch (Exception | LinkageError problem) {
      answer.put("problem", describe(problem));
    }
    return JSON.writeValueAsString(answer);
  }

  public static String describe(Throwable problem) {
    String cause = problem instanceof LinkageError || problem.toString().matches("(?s).*(Codec|native).*")
        ? "The file's codec is not installed where the task runs: " : "Hive's libraries cannot read or write the file: ";
    String text = problem.getClass() == IOException.class ? problem.getMessage() : cause + problem;
    return String.valueOf(text).split("\n", 2)[0];
  }
}
