package org.securekeeper.history.internal.ledger;

import java.lang.reflect.Field;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.ReferenceCountedACLCache;

/** Works on ZooKeeper's table of a tree's different ACLs, which has no methods for this. */
final class AclTables {
  private static final Comparator<String> TEXT = Comparator.nullsFirst(Comparator.naturalOrder());
  private static final Comparator<ACL> ENTRY =
      Comparator.comparingInt(ACL::getPerms)
          .thenComparing(entry -> entry.getId().getScheme(), TEXT)
          .thenComparing(entry -> entry.getId().getId(), TEXT);

  private static final Field NUMBERS = field(ReferenceCountedACLCache.class, "aclKeyMap");
  private static final Field LISTS = field(ReferenceCountedACLCache.class, "longKeyMap");
  private static final Field NUMBER_OF_NODE = field(DataNode.class, "acl");

  private AclTables() {}

  /** Has it find an ACL by comparing, since a client can make any number with the same hash. */
  static void sort(ReferenceCountedACLCache table) {
    Map<List<ACL>, Long> sorted = new TreeMap<>(AclTables::compare);
    sorted.putAll(get(NUMBERS, table));
    set(NUMBERS, table, sorted);
  }

  private static int compare(List<ACL> one, List<ACL> other) {
    int order = Integer.compare(one.size(), other.size());
    for (int i = 0; order == 0 && i < one.size(); i++) {
      order = ENTRY.compare(one.get(i), other.get(i));
    }
    return order;
  }

  /** A copy that is good only for being written. It shares the lists, which never change. */
  static ReferenceCountedACLCache copyOf(ReferenceCountedACLCache table) {
    ReferenceCountedACLCache copy = new ReferenceCountedACLCache();
    synchronized (table) {
      set(LISTS, copy, new HashMap<>(AclTables.<Map<Long, List<ACL>>>get(LISTS, table)));
    }
    return copy;
  }

  static Long numberOf(DataNode node) {
    return get(NUMBER_OF_NODE, node);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T get(Field field, Object of) {
    try {
      return (T) field.get(of);
    } catch (IllegalAccessException e) {
      throw new LinkageError("The field was made accessible", e);
    }
  }

  private static void set(Field field, Object of, Object value) {
    try {
      field.set(of, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError("The field was made accessible", e);
    }
  }

  private static Field field(Class<?> of, String name) {
    try {
      Field field = of.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new LinkageError("This is not the ZooKeeper that SecureKeeper was built for", e);
    }
  }
}
