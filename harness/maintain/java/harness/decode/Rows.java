package harness.decode;

import java.io.Closeable;
import java.io.IOException;

/** The rows of one file. */
public interface Rows extends Closeable {
  /** Returns the next row, or null after the last. */
  Object next() throws IOException;

  /** Describes all that readers depend on beside the rows. Only files that agree are merged. */
  String traits();
}
