package org.securekeeper.owner.internal.offline;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.zip.Adler32;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.server.persistence.FileHeader;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.Util;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.Tail;

/** Makes the tail of one base from the excerpts of ZooKeeper's replicas. */
public final class TailImport {
  /**
   * A tail in which each transaction has been decrypted again and compared.
   *
   * @param replica the id of the one whose history it is
   */
  public record Result(Tail tail, int transactions, long replica) {}

  private static final int LOG_VERSION = 2;

  private final Base base;
  private final Keys keys;
  private final Set<Long> dead;

  /** {@code dead} has the ids of the replicas from which no excerpt is needed. */
  public TailImport(Path baseFolder, Keys keys, Set<Long> dead) throws IOException {
    this.dead = Set.copyOf(dead);
    this.keys = keys;
    base = DataFolder.requireBase(baseFolder);
    Ownership found = DataFolder.ownership(baseFolder).orElseThrow();
    if (!found.equals(keys.ownership())) {
      throw DataFolder.foreign(baseFolder, found, keys.ownership());
    }
  }

  /**
   * From the excerpts that {@code source} has now.
   *
   * @param rehearsal whether the result will be thrown away, so that ZooKeeper may still run
   */
  public Result from(Path source, boolean rehearsal) throws IOException {
    return from(Excerpts.read(source, base, dead), rehearsal);
  }

  /** From those that will come into {@code folder} once ZooKeeper stops. */
  public Result await(Path folder, Progress progress) throws IOException {
    return from(new Inbox(folder, base, dead, progress).await(), false);
  }

  private Result from(Excerpts excerpts, boolean rehearsal) throws IOException {
    Excerpt winner = excerpts.elect(rehearsal);
    List<Transaction> all = winner.transactions();
    long last = all.isEmpty() ? base.zxid() : all.get(all.size() - 1).zxid();
    Tail tail =
        new Tail(
            base.id(),
            Math.max(excerpts.epoch(), ZxidUtils.getEpochFromZxid(last)),
            all.isEmpty() ? 0 : all.get(0).zxid(),
            last,
            all.isEmpty() ? new byte[0] : log(all));
    return new Result(tail, all.size(), winner.membership().id());
  }

  private byte[] log(List<Transaction> transactions) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    OutputArchive out = BinaryOutputArchive.getArchive(bytes);
    new FileHeader(FileTxnLog.TXNLOG_MAGIC, LOG_VERSION, 0).serialize(out, "fileheader");
    for (Transaction transaction : transactions) {
      byte[] entry = encrypted(transaction);
      Adler32 checksum = new Adler32();
      checksum.update(entry);
      out.writeLong(checksum.getValue(), "checksum");
      Util.writeTxnBytes(out, entry);
    }
    return bytes.toByteArray();
  }

  private byte[] encrypted(Transaction plain) throws IOException {
    byte[] entry;
    try {
      entry = new TransactionCodec(keys, true).translate(plain).toBytes();
    } catch (IOException e) {
      throw new BadInputException(
          "Cannot convert the transaction 0x%x: %s. Change or delete it in ZooKeeper, and begin again with a new base."
              .formatted(plain.zxid(), e.getMessage()),
          e);
    }
    Transaction back = new TransactionCodec(keys, false).translate(Transaction.parse(entry));
    if (!Arrays.equals(back.toBytes(), plain.toBytes())) {
      throw new MachineException(
          "The transaction 0x%x does not decrypt to what it was.".formatted(plain.zxid()));
    }
    return entry;
  }
}
