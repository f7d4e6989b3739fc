package harness.merge;

import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** Copies rows between files of one kind, in the files' own schema. */
interface Format {
  /** Starts a file that is like `model` in everything but its rows. */
  Output create(Path file, Path model) throws IOException;

  interface Output extends Closeable {
    Input open(Path file) throws IOException;

    default void copyAll(Path file) throws IOException {
      try (Input input = open(file)) {
        while (input.copyRow()) {
          // The condition does the work.
        }
      }
    }
  }

  interface Input extends Closeable {
    /** Copies the next row to the output, and returns false if there is none. */
    boolean copyRow() throws IOException;
  }
}
