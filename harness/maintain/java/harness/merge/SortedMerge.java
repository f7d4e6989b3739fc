package harness.merge;

import com.fasterxml.jackson.databind.JsonNode;
import harness.Table;
import harness.audit.DeclaredRows;
import harness.decode.Moment;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.WritableComparator;

/** Merges files that are sorted as the table declares into one file in the same order. */
final class SortedMerge {
  private static final int OPEN_FILES = 16;
  private final Table table;
  private final Format format;
  private Comparator<Object[]> order = (one, other) -> 0;

  SortedMerge(Table table, Format format, JsonNode keys) {
    this.table = table;
    this.format = format;
    for (JsonNode key : keys) {
      int column = table.names.indexOf(key.get("column").asText());
      Comparator<Object[]> rising = Comparator.comparing(row -> row[column], Comparator.nullsFirst(SortedMerge::compare));
      order = order.thenComparing(key.get("descending").asBoolean() ? rising.reversed() : rising);
    }
  }

  /** Many files are merged in several passes, so that the memory stays bounded. */
  void merge(List<Path> files, Path merged) throws IOException {
    if (files.size() <= OPEN_FILES) {
      mergeAtOnce(files, merged);
      return;
    }
    List<Path> parts = new ArrayList<>();
    for (int start = 0; start < files.size(); start += OPEN_FILES) {
      parts.add(new Path(merged.getParent(), UUID.randomUUID() + merged.getName().replaceFirst("[^.]*", "")));
      mergeAtOnce(files.subList(start, Math.min(files.size(), start + OPEN_FILES)), parts.get(parts.size() - 1));
    }
    merge(parts, merged);
    for (Path part : parts) {
      table.system(part).delete(part, false);
    }
  }

  private void mergeAtOnce(List<Path> files, Path merged) throws IOException {
    List<Closeable> opened = new ArrayList<>();
    PriorityQueue<Cursor> queue = new PriorityQueue<>(Comparator.comparing(cursor -> cursor.row, order));
    try (Format.Output output = format.create(merged, files.get(0))) {
      for (Path file : files) {
        Cursor cursor = new Cursor();
        opened.add(cursor.rows = new DeclaredRows(table, file));
        opened.add(cursor.input = output.open(file));
        advance(cursor, queue);
      }
      for (Cursor least; (least = queue.poll()) != null; ) {
        least.input.copyRow();
        advance(least, queue);
      }
    } finally {
      opened.forEach(IOUtils::closeStream);
    }
  }

  private void advance(Cursor cursor, PriorityQueue<Cursor> queue) throws IOException {
    Object[] copied = cursor.row;
    cursor.row = cursor.rows.next();
    if (cursor.row == null) {
      cursor.input.copyRow(); // it finds no row, and so takes what is left as the footer
    } else if (copied != null && order.compare(copied, cursor.row) > 0) {
      throw new IOException("One of the files is not sorted as the table declares.");
    } else {
      queue.add(cursor);
    }
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object one, Object other) {
    if (one instanceof byte[]) {
      byte[] left = (byte[]) one;
      byte[] right = (byte[]) other;
      return WritableComparator.compareBytes(left, 0, left.length, right, 0, right.length);
    } else if (one instanceof Moment) {
      return ((Moment) one).inHive.compareTo(((Moment) other).inHive);
    }
    return ((Comparable<Object>) one).compareTo(other);
  }

  /** One reader gives the keys as the table declares them, and the other copies what is stored. */
  private static final class Cursor {
    DeclaredRows rows;
    Format.Input input;
    Object[] row;
  }
}
