package org.securekeeper.history.internal.tenants;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.Txn;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Envelope;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A change to the table of tenants. It is logged and replicated as a multi with a single check,
 * which ZooKeeper's own tools can read, and every replica judges it as it applies it.
 */
public sealed interface Order {
  int VERSION = 1;

  /** The size of a mount's secret. */
  int SECRET_SIZE = 32;

  /** Admits a tenant with an empty tree. */
  record Add(Terms terms, byte[] secret) implements Order {
    @Override
    public byte[] encode() {
      return begin(1).sized(terms.encode()).sized(secret).toBytes();
    }
  }

  /**
   * Changes a tenant's terms.
   *
   * @param port negative to leave it
   * @param limits 0 for each that stays
   */
  record Change(String name, int port, Amounts limits) implements Order {
    @Override
    public byte[] encode() {
      return begin(2).sized(name.getBytes(US_ASCII)).u32(port).sized(limits.encode()).toBytes();
    }
  }

  /** Ends the mount of that number, which the provider has been shown. */
  record Remove(int number) implements Order {
    @Override
    public byte[] encode() {
      return begin(3).u32(number).toBytes();
    }
  }

  /** A part of the tree that a {@link Load} will name. The first has the index 0. */
  record Piece(int number, int index, byte[] bytes) implements Order {
    @Override
    public byte[] encode() {
      return begin(4).u32(number).u32(index).sized(bytes).toBytes();
    }
  }

  /**
   * Replaces a mount with one that has the tree in its pieces.
   *
   * @param hash of all the pieces
   * @param zxid no Stat of that tree has a higher one
   */
  record Load(int number, byte[] hash, int keySet, long zxid, byte[] secret) implements Order {
    @Override
    public byte[] encode() {
      return begin(5).u32(number).sized(hash).u32(keySet).u64(zxid).sized(secret).toBytes();
    }
  }

  /** The leader passes on a verified tenant's seal, for replicas that have no ledger of it. */
  record PassSeal(int number, byte[] seal) implements Order {
    @Override
    public byte[] encode() {
      return begin(6).u32(number).sized(seal).toBytes();
    }
  }

  byte[] encode();

  private static WireWriter begin(int kind) {
    return new WireWriter().sized(Envelope.RESERVED.getBytes(US_ASCII)).u32(VERSION).u32(kind);
  }

  static Order decode(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    in.sized();
    return switch (in.u32() == VERSION ? in.u32() : 0) {
      case 1 -> new Add(Terms.decode(in.sized()), in.sized());
      case 2 -> new Change(new String(in.sized(), US_ASCII), in.u32(), Amounts.decode(in.sized()));
      case 3 -> new Remove(in.u32());
      case 4 -> new Piece(in.u32(), in.u32(), in.sized());
      case 5 -> new Load(in.u32(), in.sized(), in.u32(), in.u64(), in.sized());
      case 6 -> new PassSeal(in.u32(), in.sized());
      default -> throw new MalformedMessageException("the order needs a newer release");
    };
  }

  static MultiTxn asTransaction(byte[] encoded) {
    return new MultiTxn(List.of(new Txn(OpCode.check, encoded)));
  }

  static Order in(@Nullable Record txn) throws MalformedMessageException {
    if (txn instanceof MultiTxn multi && multi.getTxns().size() == 1) {
      return decode(multi.getTxns().get(0).getData());
    }
    throw new MalformedMessageException("the transaction is no order");
  }
}
