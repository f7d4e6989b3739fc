package harness.decode;

import java.util.ArrayList;
import java.util.List;

/** A map as a file holds it, where a key may be null or occur twice. */
public final class Entries {
  public final List<Object> keys = new ArrayList<>();
  public final List<Object> values = new ArrayList<>();

  public void add(Object key, Object value) {
    keys.add(key);
    values.add(value);
  }
}
