package harness.audit;

import harness.Table;
import harness.decode.Digest;
import harness.decode.Rows;
import harness.decode.TextRows;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/** Proves that a merged file holds all that the old files hold, and nothing else. */
public final class MergeProof {
  private final Set<String> traits = new HashSet<>();
  private final Set<Long> footers = new HashSet<>();
  private long footerLines;
  private long rows;
  private long sum;

  private MergeProof(Table table, List<Path> files) throws IOException {
    for (Path file : files) {
      if (table.length(file) > 0) {
        try (Rows decoded = table.decode(file, false)) {
          add(decoded);
        }
      }
    }
  }

  /** Takes the old files, then the merged file, and then any file that keeps the old footers. */
  public static void check(Table table, List<Path> files, int oldFiles) throws IOException {
    MergeProof old = new MergeProof(table, files.subList(0, oldFiles));
    MergeProof merged = new MergeProof(table, files.subList(oldFiles, oldFiles + 1));
    if (old.rows != merged.rows) {
      throw new IOException("The merged file has " + merged.rows + " rows, and the old files have " + old.rows + ".");
    } else if (old.sum != merged.sum) {
      throw new IOException("A value in the merged file differs from the old files.");
    } else if (!old.traits.equals(merged.traits) && !(merged.traits.isEmpty() && old.rows == 0)) {
      throw new IOException("The merged file differs from the old files in its schema, codec, header or footer keys.");
    }
    boolean keepsFooters = files.size() == oldFiles + 1
        ? old.footers.equals(merged.footers)
        : old.footerLines == sumOfLines(table, files.get(oldFiles + 1));
    if (!keepsFooters) {
      throw new IOException("The footer lines of the old files are not all kept.");
    }
  }

  private void add(Rows file) throws IOException {
    traits.add(file.traits());
    for (Object row; (row = file.next()) != null; rows++) {
      sum += Digest.of(row);
    }
    if (file instanceof TextRows && !((TextRows) file).footer().isEmpty()) {
      footers.add(Digest.of(((TextRows) file).footer()));
      ((TextRows) file).footer().forEach(line -> footerLines += Digest.of(line));
    }
  }

  private static long sumOfLines(Table table, Path file) throws IOException {
    long sum = 0;
    try (Rows lines = new TextRows(table.text(file), "", 0, 0)) {
      for (Object line; (line = lines.next()) != null; ) {
        sum += Digest.of(line);
      }
    }
    return sum;
  }
}
