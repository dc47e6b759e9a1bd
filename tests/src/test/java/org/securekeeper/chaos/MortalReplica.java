package org.securekeeper.chaos;

import static org.securekeeper.kit.Internals.field;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.securekeeper.cli.Main;
import org.securekeeper.host.internal.startup.ThisProcess;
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
      Object running = field(ThisProcess.start(Path.of(arguments[0])).deployment(), "running");
      List<Object> holders = new ArrayList<>(List.of(field(running, "counter")));
      Object pool = field(running, "pool");
      synchronized (pool) {
        holders.addAll((Set<?>) field(pool, "all"));
      }
      for (Object holder : holders) {
        if (field(holder, "enclave") instanceof Enclave enclave) {
          enclave.close();
        }
      }
    }
    System.exit(0);
  }
}
