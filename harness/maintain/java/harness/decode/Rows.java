package harness.decode;

import java.io.Closeable;
import java.io.IOException;

/** The rows of one file. */
public interface Rows extends Closeable {
  /** Returns the next row, or null after the last. */
  Object next() throws IOException;

  /** Returns values that the file holds outside its rows, and that no other file can hold, or null. */
  default String valuesInFooter() {
    return null;
  }

  /** Describes all that readers depend on beside the rows. Only files that agree are merged. */
  String traits();
}
