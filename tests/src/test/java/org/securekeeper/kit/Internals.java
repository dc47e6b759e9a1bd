package org.securekeeper.kit;

import java.lang.reflect.Field;

/** Reaches past the product's interfaces, for tests that break what no user can. */
public final class Internals {
  private Internals() {}

  /** The value at the end of a chain of fields. */
  public static Object field(Object start, String... names) throws ReflectiveOperationException {
    Object holder = start;
    for (String name : names) {
      Field field = holder.getClass().getDeclaredField(name);
      field.setAccessible(true);
      holder = field.get(holder);
    }
    return holder;
  }
}
