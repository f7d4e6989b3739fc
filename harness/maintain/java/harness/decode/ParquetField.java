package harness.decode;

import static org.apache.parquet.format.FieldRepetitionType.REPEATED;
import static org.apache.parquet.format.FieldRepetitionType.REQUIRED;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.parquet.format.SchemaElement;

/** A node of a Parquet schema. It assembles its values from the levels of the columns below it. */
final class ParquetField {
  final SchemaElement element;
  final int repetition;
  final int definition;
  final List<ParquetField> children = new ArrayList<>();
  final List<ParquetField> leaves = new ArrayList<>();
  UnaryOperator<Object> meaning = UnaryOperator.identity();
  ParquetChunk chunk;
  private final List<String> names = new ArrayList<>();

  /** The root has no parent. */
  ParquetField(Iterator<SchemaElement> schema, ParquetField parent) {
    element = schema.next();
    repetition = parent == null ? 0 : parent.repetition + (isRepeated() ? 1 : 0);
    definition = parent == null ? 0 : parent.definition + (element.repetition_type == REQUIRED ? 0 : 1);
    for (int i = 0; i < element.num_children; i++) {
      ParquetField child = new ParquetField(schema, this);
      children.add(child);
      names.add(child.element.name);
      leaves.addAll(child.leaves);
    }
    if (children.isEmpty() && parent != null) {
      leaves.add(this);
    }
  }

  boolean isRepeated() {
    return element.repetition_type == REPEATED;
  }

  /** Reads one value that is known to be there. */
  Object readPresent() throws IOException {
    if (children.isEmpty()) {
      return meaning.apply(chunk.take());
    }
    Object[] values = new Object[children.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = children.get(i).read();
    }
    return meaning.apply(new Struct(names, values));
  }

  private Object read() throws IOException {
    ParquetChunk first = leaves.get(0).chunk;
    if (first.definition < definition) {
      for (ParquetField leaf : leaves) {
        leaf.chunk.take();
      }
      return isRepeated() ? new ArrayList<>() : null;
    } else if (!isRepeated()) {
      return readPresent();
    }
    List<Object> items = new ArrayList<>();
    do {
      items.add(readPresent());
    } while (first.repetition == repetition);
    return items;
  }
}
