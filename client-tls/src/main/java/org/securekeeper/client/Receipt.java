package org.securekeeper.client;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.security.auth.x500.X500Principal;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.securekeeper.client.internal.receipt.Note;
import org.securekeeper.client.internal.receipt.ProvenWrite;
import org.securekeeper.client.internal.receipt.SavedText;
import org.securekeeper.client.internal.receipt.Sha256;

/**
 * Proof that one write is in the history of a verified deployment: who made it, and what it wrote.
 * Checking it takes no secret and no network.
 *
 * <pre>{@code
 * Stat stat = zooKeeper.setData("/config", data, -1);
 * byte[] bytes = Receipt.fetch(zooKeeper, stat.getMzxid());
 * Receipt receipt = Receipt.verify(bytes, TrustedWitnesses.load(Path.of("witnesses.txt")));
 * }</pre>
 *
 * <p>An instance exists only for a valid receipt, and the witnesses' signatures cover all that it
 * tells. It does not say that the node still has that data. Subjects and paths are their users'
 * text, so escape them before you print them.
 */
public final class Receipt {
  /**
   * One operation of the write. A {@code multi} has several.
   *
   * @param name ZooKeeper's name for it, such as {@code create2} or {@code setData}
   * @param path the node's whole path, with any chroot and sequence number
   * @param payloadHash {@code sha256:} and the payload's hash in hex, if it has a payload
   */
  public record Operation(String name, String path, Optional<String> payloadHash) {
    /** Whether this operation wrote {@code data}. Null counts as empty. */
    public boolean wrote(byte @Nullable [] data) {
      return payloadHash.equals(hashOf(data));
    }
  }

  private final ProvenWrite write;
  private final List<Operation> operations;

  private Receipt(ProvenWrite write) {
    this.write = write;
    this.operations =
        IntStream.range(0, write.paths().size())
            .mapToObj(i -> operation(write.note().deeds().get(i), write.paths().get(i)))
            .toList();
  }

  /** The znode whose data is the receipt of the write with that zxid. */
  public static String path(long zxid) {
    return "/zookeeper/securekeeper/receipts/0x" + Long.toHexString(zxid);
  }

  /**
   * Gets a receipt's bytes, without verifying them. The handle must have no chroot, and a {@code
   * jute.maxbuffer} that the receipt fits in.
   *
   * @throws KeeperException {@code NONODE} if no successful write has that zxid, or it has left the
   *     archive; {@code NOAUTH} unless the deployment is verified, and this client is the writer or
   *     an admin of the paths; {@code DATAINCONSISTENCY} if this replica's archive lacks the write
   */
  public static byte[] fetch(ZooKeeper zooKeeper, long zxid)
      throws KeeperException, InterruptedException {
    return Objects.requireNonNullElse(zooKeeper.getData(path(zxid), false, null), new byte[0]);
  }

  /**
   * Verifies a receipt of at most 64 MiB. Line endings, a byte order mark and the lines that zkCli
   * prints around it make no difference.
   *
   * @throws GeneralSecurityException with the cause, if it is malformed or proves no write
   */
  public static Receipt verify(byte[] receipt, TrustedWitnesses witnesses)
      throws GeneralSecurityException {
    return new Receipt(ProvenWrite.of(receipt, witnesses.policy));
  }

  /** As {@link #verify(byte[], TrustedWitnesses)}, but it does not load an oversized file. */
  public static Receipt verify(Path file, TrustedWitnesses witnesses)
      throws IOException, GeneralSecurityException {
    return verify(SavedText.read(file, ProvenWrite.MAX_RECEIPT_BYTES, "a receipt"), witnesses);
  }

  /** The write's zxid. After {@link #fetch}, compare it with the one that you asked for. */
  public long zxid() {
    return write.zxid();
  }

  /** The subject of the writer's certificate. */
  public X500Principal writer() {
    return write.subject();
  }

  /** {@code sha256:} and, in hex, the hash of that certificate's SubjectPublicKeyInfo. */
  public String writerKey() {
    return write.note().key();
  }

  /** The operations, in the request's order. */
  public List<Operation> operations() {
    return operations;
  }

  /** Whether any operation wrote {@code data}, to whichever node. Null counts as empty. */
  public boolean wrote(byte @Nullable [] data) {
    return operations.stream().map(Operation::payloadHash).anyMatch(hashOf(data)::equals);
  }

  /**
   * When the last of the witnesses signed, by its own clock. The write was made by then, and may be
   * much older.
   */
  public Instant witnessedAt() {
    return write.checkpoint().latest();
  }

  /** The trusted witnesses that signed, each as {@code HOST:PORT}. */
  public List<String> witnesses() {
    return write.checkpoint().witnesses();
  }

  /** The history that holds the write, as {@code securekeeper/DEPLOYMENT/ERA}. */
  public String origin() {
    return write.checkpoint().origin();
  }

  private static Operation operation(Note.Deed deed, String path) {
    return new Operation(
        deed.operation(), path, deed.hasPayload() ? named(deed.hash()) : Optional.empty());
  }

  private static Optional<String> hashOf(byte @Nullable [] data) {
    return named(data == null ? Sha256.of() : Sha256.of(data));
  }

  private static Optional<String> named(byte[] hash) {
    return Optional.of("sha256:" + HexFormat.of().formatHex(hash));
  }
}
