package org.securekeeper.owner.internal.offline;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.files.CheckedFile;

/**
 * What one of stock ZooKeeper's replicas has logged since a base, in plaintext.
 *
 * @param base the id of that base
 * @param stopped whether the operator has said that the replica has stopped for good
 * @param position how far it has come, for comparing replicas as an election does: its last zxid,
 *     or the start of its epoch if that is later
 * @param epoch the highest that it has accepted
 * @param flaw why its transactions do not continue the base; empty if they do
 */
public record Excerpt(
    String base,
    Membership membership,
    boolean stopped,
    long position,
    long epoch,
    String flaw,
    List<Transaction> transactions) {
  /**
   * The replica's place in its ensemble. A standalone server has the id 0.
   *
   * @param needed how many voters are sure to include one that has every committed transaction
   */
  public record Membership(long id, List<Long> voters, List<Long> observers, int needed) {}

  private static final CheckedFile FILE = new CheckedFile("excerpt");

  static Excerpt read(Path file) throws IOException {
    MaxBuffer.raise();
    WireReader in = FILE.read(file);
    String base = new String(in.sized(), UTF_8);
    return new Excerpt(
        base,
        new Membership(in.u64(), ids(in), ids(in), in.u32()),
        in.u32() == 1,
        in.u64(),
        in.u64(),
        new String(in.sized(), UTF_8),
        transactions(in));
  }

  private static List<Long> ids(WireReader in) throws IOException {
    List<Long> ids = new ArrayList<>();
    for (int count = in.u32(); count > 0; count--) {
      ids.add(in.u64());
    }
    return ids;
  }

  private static List<Transaction> transactions(WireReader in) throws IOException {
    List<Transaction> transactions = new ArrayList<>();
    while (in.hasMore()) {
      transactions.add(Transaction.parse(in.sized()));
    }
    return transactions;
  }

  /** It may replace an earlier excerpt. */
  public void write(Path file) throws IOException {
    WireWriter out = new WireWriter().sized(base.getBytes(UTF_8));
    out.u64(membership.id());
    for (List<Long> ids : List.of(membership.voters(), membership.observers())) {
      out.u32(ids.size());
      ids.forEach(out::u64);
    }
    out.u32(membership.needed()).u32(stopped ? 1 : 0).u64(position).u64(epoch);
    out.sized(flaw.getBytes(UTF_8));
    for (Transaction transaction : transactions) {
      out.sized(transaction.toBytes());
    }
    FILE.write(file, out);
  }

  /** The number of transactions. */
  public int size() {
    return transactions.size();
  }
}
