package org.securekeeper.host;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.server.SecureKeeperHooks;
import org.securekeeper.cli.Main;
import org.securekeeper.jni.Enclave;

/**
 * `securekeeper server`, but each line on standard input destroys every enclave, as a power event
 * does.
 */
public final class MortalReplica {
  public static void main(String[] arguments) throws Exception {
    new Thread(() -> Main.main(new String[] {"server", arguments[0]})).start();
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
    while (orders.readLine() != null) {
      Replica replica = SecureKeeperHooks.start(Path.of(arguments[0]));
      List<Object> holders = new ArrayList<>(List.of(replica.counter()));
      synchronized (replica.pool()) {
        holders.addAll((Set<?>) field(replica.pool(), "members"));
      }
      for (Object holder : holders) {
        if (field(holder, "enclave") instanceof Enclave enclave) {
          enclave.close();
        }
      }
    }
    System.exit(0);
  }

  private static Object field(Object holder, String name) throws ReflectiveOperationException {
    Field field = holder.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(holder);
  }
}
