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
      Class<?> process = Class.forName("org.securekeeper.host.internal.startup.ThisProcess");
      Object replica = process.getMethod("replicaIfStarted").invoke(null);
      if (replica == null) {
        return 0;
      }
      Field field = replica.getClass().getDeclaredField("enclaves");
      field.setAccessible(true);
      Object enclaves = field.get(replica);
      return (long) enclaves.getClass().getMethod("crossings").invoke(enclaves);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot count enclave crossings", e);
    }
  }
}
