package harness.decode;

import java.io.IOException;

/** The values of one column, in their order. */
interface Values {
  Object next() throws IOException;
}
