package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.CreateContainerTxn;
import org.apache.zookeeper.txn.CreateTTLTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.SetACLTxn;
import org.apache.zookeeper.txn.SetDataTxn;
import org.apache.zookeeper.txn.Txn;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;

/**
 * Finds what a fuzzy snapshot has brought into a database from after that database's zxid. A create
 * or a setData leaves its zxid in a Stat. A delete, a setACL or a change of the sessions may leave
 * none, so each of those has to be looked for.
 */
final class LaterEffects {
  private final Database database;

  // What later transactions have made. The database is right to lack these.
  private final Set<String> laterNodes = new HashSet<>();
  private final Set<Long> laterSessions = new HashSet<>();

  LaterEffects(Database database) {
    this.database = database;
  }

  /** The highest zxid in any Stat. The config node is left out, since an election sets its zxid. */
  long highestStamp() throws IOException {
    long[] highest = {0};
    database.walk(
        (path, node) -> {
          StatPersisted stat = node.stat;
          if (!path.equals(ZooDefs.CONFIG_NODE)) {
            long own = Math.max(stat.getCzxid(), stat.getMzxid());
            highest[0] = Math.max(highest[0], Math.max(own, stat.getPzxid()));
          }
        });
    return highest[0];
  }

  /**
   * Whether the database may have an effect of {@code later} that {@link #highestStamp} misses.
   * Give it the transactions after the database's zxid in their order.
   */
  boolean mayInclude(Transaction later) throws IOException {
    long session = later.header().getClientId();
    Record body = later.body();
    return switch (later.header().getType()) {
      case OpCode.createSession -> {
        laterSessions.add(session);
        yield database.sessions().containsKey(session);
      }
      case OpCode.closeSession ->
          !laterSessions.contains(session)
              && (!database.sessions().containsKey(session)
                  || !(body instanceof CloseSessionTxn close) // it does not name its ephemerals
                  || close.getPaths2Delete().stream().anyMatch(this::isMissing));
      case OpCode.reconfig -> {
        DataNode config = body instanceof SetDataTxn set ? node(set.getPath()) : null;
        yield config != null && config.stat.getMzxid() >= later.zxid();
      }
      default -> body instanceof MultiTxn multi ? includesAny(multi.getTxns()) : includes(body);
    };
  }

  private boolean includesAny(List<Txn> parts) throws IOException {
    if (parts.stream().anyMatch(part -> part.getType() == OpCode.error)) {
      return false;
    }
    boolean any = false;
    for (Txn part : parts) {
      Record body = Envelope.emptyPart(part.getType());
      ByteBufferInputStream.byteBuffer2Record(ByteBuffer.wrap(part.getData()), body);
      any |= includes(body);
    }
    return any;
  }

  private boolean includes(@Nullable Record body) {
    if (body instanceof DeleteTxn delete) {
      return isMissing(delete.getPath());
    }
    if (body instanceof SetACLTxn set) {
      DataNode node = node(set.getPath());
      return node != null && node.stat.getAversion() >= set.getVersion();
    }
    if (body instanceof CreateTxn create) {
      laterNodes.add(create.getPath());
    } else if (body instanceof CreateTTLTxn create) {
      laterNodes.add(create.getPath());
    } else if (body instanceof CreateContainerTxn create) {
      laterNodes.add(create.getPath());
    }
    return false;
  }

  private boolean isMissing(String path) {
    return !laterNodes.contains(path) && node(path) == null;
  }

  /** Null also if the path has come to mean a later node. */
  private @Nullable DataNode node(String path) {
    return laterNodes.contains(path) ? null : database.tree().getNode(path);
  }
}
