import java.lang.reflect.Field;
import java.util.function.LongSupplier;

/**
 * How often this JVM's embedded servers have entered an enclave. It uses reflection because stock's
 * class path lacks these classes, and because some tests replace the metrics that show the count.
 */
final class Crossings implements LongSupplier {
  @Override
  public long getAsLong() {
    try {
      Class<?> hooks = Class.forName("org.apache.zookeeper.server.SecureKeeperHooks");
      Object replica = field(hooks, "replica").get(null);
      if (replica == null) {
        return 0;
      }
      Object enclaves = field(replica.getClass(), "enclaves").get(replica);
      return (long) enclaves.getClass().getMethod("crossings").invoke(enclaves);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot count enclave crossings", e);
    }
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
