package org.apache.zookeeper.server;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ReplyHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.host.internal.archive.Inquiry;
import org.securekeeper.host.internal.archive.Rights;
import org.securekeeper.host.internal.connection.HeldReplies;
import org.securekeeper.host.internal.logging.LogLimiter;
import org.securekeeper.host.internal.verified.Archiving;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One inquiry on its way from ZooKeeper's last processor, through the archive, to its reply. */
final class SecureKeeperInquiry {
  private static final Logger LOG = LoggerFactory.getLogger(SecureKeeperInquiry.class);
  private static final LogLimiter LACKING = new LogLimiter(LOG, "failed inquiries");

  private final Request request;
  private final VerifiedHistory history;
  private final Archiving archiving;
  private final Archiving.Answer answer;
  private final @Nullable Voucher forSuccess;
  private final @Nullable Voucher forError;

  /** Null unless ZooKeeper has just failed to find the reserved node for {@code request}. */
  static @Nullable Inquiry in(Request request, ReplyHeader header) {
    boolean absent = request.type == OpCode.getData && header.getErr() == Code.NONODE.intValue();
    return absent ? Inquiry.in(request.readRequestBytes()) : null;
  }

  /** The tree must not change meanwhile. */
  @SuppressWarnings("NullAway") // ZooKeeper takes null where no ACL is being set
  SecureKeeperInquiry(
      Inquiry inquiry, Request request, ZooKeeperServer server, VerifiedHistory history) {
    Bookkeeper books = history.books();
    Rights rights =
        (acl, permission, path) -> {
          try {
            server.checkACL(request.cnxn, acl, permission, request.authInfo, path, null);
            return true;
          } catch (KeeperException.NoAuthException denied) {
            return false;
          }
        };
    this.request = request;
    this.history = history;
    archiving = Objects.requireNonNull(history.archiving());
    answer = archiving.begin(inquiry, server.getZKDatabase().getDataTree(), books, rights);
    forError = books.vouch(List.of(), 0);
    forSuccess =
        inquiry.isForReceipt()
            ? forError
            : books.vouch(List.of(Question.ofVersions(inquiry.path())), 0);
  }

  boolean isVouchedBy(@Nullable UUID incarnation) {
    return Stream.of(forError, forSuccess)
        .allMatch(one -> one != null && one.incarnation().equals(incarnation));
  }

  /** The connection's position may rise to this. */
  long point() {
    return Objects.requireNonNull(forSuccess).from();
  }

  /** Takes the next place among the client's replies, and fills it from another thread. */
  void send(ReplyHeader header, HeldReplies held, HeldReplies.Client client) {
    HeldReplies.Held place = held.reserve();
    archiving.later(
        () -> {
          try {
            if (!request.cnxn.isStale()) {
              fill(place, header, held);
              history.witnesses().hurry();
            }
          } catch (IOException | RuntimeException e) {
            client.abandon(String.valueOf(e.getMessage()));
          } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private void fill(HeldReplies.Held place, ReplyHeader header, HeldReplies held)
      throws IOException, InterruptedException {
    try {
      held.fill(place, reply(header, Code.OK, answer.make()), forSuccess);
    } catch (KeeperException e) {
      held.fill(place, reply(header, e.code(), new byte[0]), forError);
    } catch (DamagedFileException | MalformedMessageException e) {
      LACKING.warn("Cannot answer a client from the archive: {}", String.valueOf(e.getMessage()));
      held.fill(place, reply(header, Code.DATAINCONSISTENCY, new byte[0]), forError);
    }
  }

  private static ByteBuffer[] reply(ReplyHeader header, Code code, byte[] body) {
    byte[] start =
        new WireWriter().u32(header.getXid()).u64(header.getZxid()).u32(code.intValue()).toBytes();
    return new ByteBuffer[] {
      ByteBuffer.allocate(Integer.BYTES).putInt(0, start.length + body.length),
      ByteBuffer.wrap(start),
      ByteBuffer.wrap(body)
    };
  }
}
