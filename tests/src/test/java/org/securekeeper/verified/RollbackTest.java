package org.securekeeper.verified;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.TxnHeader;
import org.junit.jupiter.api.Test;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Folders;
import org.securekeeper.kit.RawClient;
import org.securekeeper.protocol.internal.files.DataFolder;

/** A real replica whose host goes back to older files, or edits them. */
class RollbackTest extends OneReplica {
  private Path keep(String name) throws IOException {
    return Folders.copy(data(), folder.resolve(name));
  }

  private static Path lastLog(Path data) throws IOException {
    return Collections.max(
        DataFolder.files(data, "log"),
        Comparator.comparing(log -> Long.parseLong(log.toString().replaceAll(".*\\.", ""), 16)));
  }

  /** Zeroes the log from where an {@code earlier} copy of it ends. */
  private static void cut(Path log, byte[] earlier) throws IOException {
    assertThat(Files.readAllBytes(log)).isNotEqualTo(earlier);
    Files.write(log, earlier);
  }

  @Test
  void anOldFolderACutLogAndAnEditedOneAreRefusedUntilTheRealOneIsBack() throws Exception {
    start();
    set("first");
    Path old = keep("old");
    leaveDev();
    set("second");
    byte[] shorter = Files.readAllBytes(lastLog(data()));
    set("third");
    ours.kill(1);
    Path real = keep("real");

    restartFrom(old);
    assertRefusesClientsBecause("its data was rolled back");
    assertThat(ours.log(1)).contains("serves no client, because its data was rolled back");

    Path cutShort = Folders.copy(real, folder.resolve("cut"));
    cut(lastLog(cutShort), shorter);
    restartFrom(cutShort);
    assertRefusesClientsBecause("its data was rolled back");
    assertThat(
            ours.metric(1, "rollback_securekeeper_lies") + ours.metric(1, "fork_securekeeper_lies"))
        .isEqualTo(1);

    Path edited = Folders.copy(real, folder.resolve("edited"));
    long zxid = appendDeletion(edited);
    restartFrom(edited);
    assertRefusesClientsBecause("halted at zxid 0x%x: a write has no intent".formatted(zxid));
    assertThat(ours.metric(1, "securekeeper_ledger_halted")).isEqualTo(1);
    assertThat(ours.metric(1, "intent_securekeeper_lies")).isEqualTo(1);
    assertThat(ours.asOwner("verify", "--from", edited).failed()).contains("a write has no intent");
    assertThat(ours.asOwner("verify", "--from", old).ok()).contains("No majority of witnesses");

    restartFrom(real);
    assertThat(get()).isEqualTo("third");
    ours.asOwner("status").ok();
  }

  /** Logs a deletion of /config that no client has asked for, and returns its zxid. */
  private long appendDeletion(Path data) throws Exception {
    String stored = ours.asOwner("path", "encrypt", "/config").ok().strip();
    try (FileTxnLog log = new FileTxnLog(data.resolve("version-2").toFile())) {
      long zxid = log.getLastLoggedZxid() + 1;
      log.append(
          new Request(new TxnHeader(1, 1, zxid, 1, OpCode.delete), new DeleteTxn(stored), null));
      log.commit();
      return zxid;
    }
  }

  @Test
  void anOldSealedFileDoesNotLetARevokedClientBackIn() throws Exception {
    start();
    Credentials revoked = ours.addClient("mallory");
    revoked.connect(ours.connectString()).close();
    Path keys = ours.host(1).resolve("keys");
    Path oldKeys = Folders.copy(keys, folder.resolve("old keys"));
    ours.asOwner("client", "revoke", "mallory").ok();
    assertThat(ours.asOwner("provision").ok()).contains("The witnesses report floor 2");

    ours.stop();
    Folders.replace(keys, oldKeys);
    leaveDev();
    assertRefusesClientsBecause("below the floor");
    try (RawClient raw = new RawClient(revoked.sslContext(true), ours.port())) {
      raw.socket.startHandshake(); // the old bundle has no revocation
      assertThatThrownBy(() -> raw.connect(0, new byte[16])).isInstanceOf(IOException.class);
    }

    ours.asOwner("provision").ok();
    set("served again");
    assertThat(get()).isEqualTo("served again");
  }
}
