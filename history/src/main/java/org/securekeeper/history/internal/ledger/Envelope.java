package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.ByteBufferInputStream;
import org.apache.zookeeper.txn.CheckVersionTxn;
import org.apache.zookeeper.txn.CreateContainerTxn;
import org.apache.zookeeper.txn.CreateTTLTxn;
import org.apache.zookeeper.txn.CreateTxn;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.SetDataTxn;
import org.apache.zookeeper.txn.Txn;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * A transaction as ZooKeeper has prepared it, together with its intent. It is logged and replicated
 * as a multi, which ZooKeeper's own tools can read and replay. The first part is a check that names
 * the inner type and has the intent behind it. The other parts are the inner transaction, or its
 * parts if it is a multi.
 *
 * @param type of the inner transaction
 */
public record Envelope(Intent intent, int type, List<Txn> parts) {
  /** No client can name this node. */
  public static final String RESERVED = "/zookeeper/securekeeper";

  private static final byte[] MARK = new WireWriter().sized(RESERVED.getBytes(UTF_8)).toBytes();
  private static final int INTENT_AT = MARK.length + Integer.BYTES;

  /**
   * How a transaction failed.
   *
   * @param part the first that has an error
   * @param told how many errors the reply has
   */
  public record Failure(int error, int part, int told) {
    static final Failure NONE = new Failure(0, 0, 0);
  }

  /** Null if the transaction has no intent. */
  public static @Nullable Envelope of(TxnHeader header, @Nullable Record txn) {
    if (header.getType() != OpCode.multi
        || !(txn instanceof MultiTxn multi)
        || multi.getTxns().isEmpty()) {
      return null;
    }
    List<Txn> all = multi.getTxns();
    byte[] first = all.get(0).getData();
    if (all.get(0).getType() != OpCode.check
        || first == null
        || first.length < INTENT_AT
        || !Arrays.equals(first, 0, MARK.length, MARK, 0, MARK.length)) {
      return null;
    }
    Intent intent = Intent.of(Arrays.copyOfRange(first, INTENT_AT, first.length));
    int type = ByteBuffer.wrap(first).getInt(MARK.length);
    List<Txn> parts = all.subList(1, all.size());
    boolean whole = type == OpCode.multi || parts.size() == 1;
    for (Txn part : parts) {
      whole &= isWhole(part);
    }
    return intent == null || !whole ? null : new Envelope(intent, type, parts);
  }

  /** An error must have its code. */
  private static boolean isWhole(Txn part) {
    return part.getData() != null
        && (part.getType() != OpCode.error || part.getData().length >= Integer.BYTES);
  }

  /** Whether a transaction of this type may be in a history only with an intent. */
  public static boolean isNeededBy(TxnHeader header) {
    return switch (header.getType()) {
      case OpCode.createSession, OpCode.closeSession, OpCode.deleteContainer -> false;
      case OpCode.setACL, OpCode.reconfig, OpCode.error -> false;
      default -> true;
    };
  }

  public MultiTxn asMulti() {
    List<Txn> all = new ArrayList<>(parts.size() + 1);
    byte[] first =
        ByteBuffer.allocate(INTENT_AT + intent.bytes().length)
            .put(MARK)
            .putInt(type)
            .put(intent.bytes())
            .array();
    all.add(new Txn(OpCode.check, first));
    all.addAll(parts);
    return new MultiTxn(all);
  }

  /** Its error is 0 if there is none. */
  public Failure failure() {
    for (int i = 0; i < parts.size(); i++) {
      Txn part = parts.get(i);
      if (part.getType() == OpCode.error) {
        return new Failure(ByteBuffer.wrap(part.getData()).getInt(), i, parts.size());
      }
    }
    return Failure.NONE;
  }

  /** A copy, since a tree rewrites the parts of a failed multi as it applies them. */
  Record inner() throws IOException {
    if (type == OpCode.multi) {
      return new MultiTxn(
          parts.stream().map(part -> new Txn(part.getType(), part.getData())).toList());
    }
    Record inner = emptyPart(type);
    ByteBufferInputStream.byteBuffer2Record(ByteBuffer.wrap(parts.get(0).getData()), inner);
    return inner;
  }

  /** A record to read a part of any multi into. */
  public static Record emptyPart(int type) throws BadInputException {
    return switch (type) {
      case OpCode.create, OpCode.create2 -> new CreateTxn();
      case OpCode.createTTL -> new CreateTTLTxn();
      case OpCode.createContainer -> new CreateContainerTxn();
      case OpCode.delete, OpCode.deleteContainer -> new DeleteTxn();
      case OpCode.setData -> new SetDataTxn();
      case OpCode.check -> new CheckVersionTxn();
      case OpCode.error -> new ErrorTxn();
      default -> throw new BadInputException("a multi has a part of the unknown type " + type);
    };
  }
}
