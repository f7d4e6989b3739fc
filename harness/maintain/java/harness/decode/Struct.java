package harness.decode;

import java.util.List;

/** A row or a struct. Its names are null where a format knows fields only by their position. */
public final class Struct {
  public final List<String> names;
  public final Object[] values;

  public Struct(List<String> names, Object[] values) {
    this.names = names;
    this.values = values;
  }
}
