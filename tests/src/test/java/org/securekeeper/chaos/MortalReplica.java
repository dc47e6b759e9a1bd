package org.securekeeper.chaos;

import static org.securekeeper.kit.Internals.field;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.securekeeper.cli.Main;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.securekeeper.host.internal.tenants.Tenant;
import org.securekeeper.host.internal.verified.Histories;
import org.securekeeper.jni.Enclave;

/** `securekeeper server`, but each line on standard input is an {@link Order}. */
public final class MortalReplica {
  enum Order {
    /** As a power event does. */
    DESTROY_ENCLAVES,
    /** Of all that the tree has, as catching up with a leader does that then gets no quorum. */
    WRITE_SNAPSHOT
  }

  public static void main(String[] arguments) throws Exception {
    new Thread(() -> Main.main(new String[] {"server", arguments[0]})).start();
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = orders.readLine()) != null; ) {
      switch (Order.valueOf(line)) {
        case DESTROY_ENCLAVES -> destroyEnclaves(Path.of(arguments[0]));
        case WRITE_SNAPSHOT -> writeSnapshot(Path.of(arguments[0]).resolveSibling("data").toFile());
      }
      System.err.println("Done: " + line);
    }
    System.exit(0);
  }

  private static void destroyEnclaves(Path zooCfg) throws Exception {
    Replica replica = ThisProcess.start(zooCfg);
    if (!replica.isShared()) {
      destroyEnclaves(replica.deployment());
      return;
    }
    for (Object tenant : ((Map<?, ?>) field(replica.doorway().tenants(), "byNumber")).values()) {
      if (((Tenant) tenant).deployment().hasKeys()) {
        destroyEnclaves(((Tenant) tenant).deployment());
      }
    }
  }

  private static void destroyEnclaves(Deployment deployment) throws Exception {
    Object running = field(deployment, "running");
    List<Object> holders = new ArrayList<>(List.of(field(running, "counter")));
    Object pool = field(running, "pool");
    synchronized (pool) {
      holders.addAll((Set<?>) field(pool, "all"));
    }
    if (field(running, "histories") instanceof Histories histories) {
      Stream.ofNullable(field(histories.latest().books(), "ledger")).forEach(holders::add);
    }
    for (Object holder : holders) {
      if (field(holder, "enclave") instanceof Enclave enclave) {
        enclave.close();
      }
    }
  }

  private static void writeSnapshot(File data) throws Exception {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread instanceof QuorumPeer peer) {
        while (peer.getPeerState() != QuorumPeer.ServerState.LOOKING) {
          Thread.yield();
        }
        ZKDatabase database = database(peer);
        new FileTxnSnapLog(data, data)
            .save(database.getDataTree(), database.getSessionWithTimeOuts(), true);
      }
    }
  }

  private static ZKDatabase database(QuorumPeer peer) throws ReflectiveOperationException {
    Field field = QuorumPeer.class.getDeclaredField("zkDb");
    field.setAccessible(true);
    return (ZKDatabase) field.get(peer);
  }
}
