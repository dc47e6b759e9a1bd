package org.securekeeper.host.internal.verified;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * A request of the host's own, which puts an intent without operations into the history. It is an
 * empty multi. Where an entry enclave ends each header of a multi with -1, this has the error that
 * it is to fail with, or 0.
 */
public final class Errand extends Request {
  /** Hears how an errand has ended, on the thread that applies transactions. */
  public interface Outcome {
    /**
     * Called once.
     *
     * @param voucher null if the intent is not in the history
     */
    void known(int error, @Nullable Voucher voucher);
  }

  private static final int ERROR_AT = 5;

  private final Outcome outcome;

  /**
   * Submit it as any other request.
   *
   * @param client null, with the session 0, if it is not on a client's behalf
   * @param intent null for one that only takes its turn, and then fails
   */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no client
  public Errand(@Nullable ServerCnxn client, @Nullable Intent intent, int error, Outcome outcome) {
    super(
        client,
        client == null ? 0 : client.getSessionId(),
        // A follower tells its own commits by session and xid. Clients use neither these nor 0.
        ThreadLocalRandom.current().nextInt(Integer.MIN_VALUE, -1000),
        OpCode.multi,
        RequestRecord.fromBytes(
            new WireWriter()
                .u32(OpCode.error)
                .bytes(new byte[] {1})
                .u32(error)
                .bytes(intent == null ? new byte[Integer.BYTES] : intent.asTrailer())
                .toBytes()),
        List.of());
    this.outcome = outcome;
    setOwner(ServerCnxn.me);
  }

  @SuppressWarnings("NullAway") // ZooKeeper takes null for no client
  private Errand(int xid, byte[] body, Outcome outcome) {
    super(null, 0, xid, OpCode.multi, RequestRecord.fromBytes(body), List.of());
    this.outcome = outcome;
    setOwner(ServerCnxn.me);
  }

  /** The same under another xid. It must not be on a client's behalf. */
  public Errand withXid(int xid) {
    return new Errand(xid, readRequestBytes(), outcome);
  }

  /** Whether a request that has this body is one, perhaps from another replica. */
  public static boolean isErrand(Request request, byte[] body) {
    return request.type == OpCode.multi
        && body.length >= ERROR_AT + Integer.BYTES
        && orderedError(body) != -1;
  }

  public static int orderedError(byte[] body) {
    return ByteBuffer.wrap(body).getInt(ERROR_AT);
  }

  /** The error of a committed request that failed as a whole, in an envelope or not; or 0. */
  public static int errorIn(Request committed) {
    if (committed.getTxn() instanceof ErrorTxn refusal) {
      return refusal.getErr();
    }
    boolean mayFail =
        committed.getTxn() instanceof MultiTxn multi
            && multi.getTxns().size() == 2
            && multi.getTxns().get(1).getType() == OpCode.error;
    Envelope envelope = mayFail ? Envelope.of(committed.getHdr(), committed.getTxn()) : null;
    return envelope != null && envelope.type() == OpCode.error ? envelope.failure().error() : 0;
  }

  public void finish(int error, @Nullable Voucher voucher) {
    outcome.known(error, voucher);
  }
}
