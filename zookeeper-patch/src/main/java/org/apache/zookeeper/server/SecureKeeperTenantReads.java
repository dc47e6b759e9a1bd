package org.apache.zookeeper.server;

import java.io.IOException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.host.internal.pipeline.Reads;
import org.securekeeper.host.internal.tenants.Usage;
import org.securekeeper.host.internal.tenants.Watches;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** Bounds what one tenant's requests that write nothing can cost a replica. */
final class SecureKeeperTenantReads {
  /** A multiRead can name one large node thousands of times, and its reply is built whole. */
  private static final long MULTI_READ_BYTES_MAX = 32 << 20;

  /** Each request carries its connection's identities to the leader. */
  private static final int IDENTITY_BYTES_MAX = 64 << 10;

  /** What a result takes beside its value or names, and an identity beside its text. */
  private static final int OVERHEAD = 80;

  private final Mount mount;
  private final Usage usage;
  private final Watches watches;

  SecureKeeperTenantReads(Mount mount, Usage usage) {
    this.mount = mount;
    this.usage = usage;
    this.watches = new Watches(mount, usage);
  }

  /** Fails a read that is about to be answered, if it would pass a limit. */
  void judge(Request request) {
    if (request.getException() != null || (watches.admit(request) && fits(request))) {
      return;
    }
    request.setException(new KeeperException.QuotaExceededException());
    if (request.type == OpCode.setWatches || request.type == OpCode.setWatches2) {
      // Clients ignore an error here, and would wait for events that never come.
      request.cnxn.close(ServerCnxn.DisconnectReason.CLIENT_RATE_LIMIT);
    }
  }

  private boolean fits(Request request) {
    if (request.type != OpCode.multiRead) {
      return true;
    }
    long bytes = 0;
    MultiOperationRecord parts = partsOf(request);
    SecureKeeperCnxn.countParts(request, parts.size());
    for (Op part : parts) {
      DataNode node = part.getPath() == null ? null : mount.tree().getNode(part.getPath());
      bytes +=
          OVERHEAD + (part.getType() == OpCode.getData ? Reads.bytesOfValue(node) : namesOf(node));
      if (bytes > MULTI_READ_BYTES_MAX) {
        usage.warn(
            "the reply to its multiRead would have more than "
                + (MULTI_READ_BYTES_MAX >> 20)
                + " MiB");
        return false;
      }
    }
    return true;
  }

  /** From a copy, since a request keeps what was parsed of it even if that failed. */
  private static MultiOperationRecord partsOf(Request request) {
    try {
      return RequestRecord.fromBytes(request.readRequestBytes())
          .readRecord(MultiOperationRecord::new);
    } catch (IOException | RuntimeException malformed) {
      return new MultiOperationRecord();
    }
  }

  private static long namesOf(@Nullable DataNode node) {
    if (node == null) {
      return 0;
    }
    synchronized (node) {
      return node.getChildren().stream()
          .mapToLong(name -> Integer.BYTES + (long) name.length())
          .sum();
    }
  }

  /** For how many nanoseconds a request of this type holds up the tenant's next. */
  long workOf(int type) {
    return type == OpCode.getAllChildrenNumber ? mount.tree().walkNanos() : 0;
  }

  void boundIdentities(ServerCnxn cnxn) throws RefusedException {
    long bytes =
        cnxn.getAuthInfo().stream().mapToLong(id -> OVERHEAD + (long) id.getId().length()).sum();
    if (bytes > IDENTITY_BYTES_MAX) {
      usage.warn("its identities have more than " + (IDENTITY_BYTES_MAX >> 10) + " KiB");
      throw new RefusedException("the connection has too many identities");
    }
  }
}
