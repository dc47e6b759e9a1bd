package org.securekeeper.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.file.PathUtils;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.cli.SetQuotaCommand;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.WarmJvm;

/**
 * Has a release store one of everything: an owner's folder with a history, and one stopped replica
 * with sealed keys, data and two backups.
 */
final class StoredState implements AutoCloseable {
  static final String POLICY =
      """
      /**      all: cn("dev") or cn("leaver")
      /open/** read: cn("reader")
      """;

  private static final String ANN = "ann:her password";

  final Ensemble ensemble;
  final Path backupBeforeRekey;
  final Path backupAfterRekey;

  /** Clients: one with all rights, one that the policy confines to /open, and a revoked one. */
  final Credentials dev;

  final Credentials reader;
  private final Credentials leaver;

  /** The data that each path was created with. */
  final Map<String, ByteBuffer> written = new HashMap<>();

  /** What the release last served. */
  final Map<String, Node> tree;

  /** What the release showed to monitoring, after it had refused the revoked client. */
  final Monitoring monitoring;

  private final Path folder;
  private final Build release;
  private final Owner owner;

  StoredState(Release of, Path folder) throws Exception {
    this.folder = folder;
    release = of.build();
    owner = new Owner(release, folder.resolve("owner"));
    owner.run("init", "--insecure-platform");
    assertThat(
            new ObjectMapper()
                .readTree(owner.folder().resolve("secrets.json").toFile())
                .path("salt")
                .asText())
        .as("the salt, which only a folder with a passphrase has")
        .hasSizeGreaterThan(8);
    ensemble = new Ensemble(folder, 1, Options.of(), release.with(WarmJvm.PASSPHRASE));
    writeEachKindOfNode(ensemble.credentials());

    Credentials firstLeaver = addClient("leaver");
    owner.run("client", "revoke", "leaver");
    owner.run("policy", "set", Files.writeString(folder.resolve("policy"), POLICY));
    owner.run("settings", "certificateDays", 30);
    owner.run("provision");
    writeOneMore(ensemble.credentials());
    backupBeforeRekey = backUp("before");

    rekey();
    dev = underNewServerCa(ensemble.credentials());
    leaver = underNewServerCa(firstLeaver);
    reader = addClient("reader");
    writeOneMore(dev);
    owner.run("rotate");
    writeOneMore(dev);
    tree = read();
    assertTheRevokedClientIsRefused();
    monitoring = Monitoring.read(ensemble, release);
    backupAfterRekey = backUp("after");

    ensemble.stop();
    for (Path part : changingParts()) {
      PathUtils.copyDirectory(part, Files.createDirectories(original(part)));
    }
  }

  /** Every node, as the replica serves it now. */
  Map<String, Node> read() throws Exception {
    try (ZooKeeper client = connect(dev)) {
      return Node.tree(client);
    }
  }

  void assertTheRevokedClientIsRefused() throws Exception {
    try (RawClient client = new RawClient(leaver.sslContext(true), ensemble.port())) {
      assertThatThrownBy(() -> client.connect(0, new byte[16])).isInstanceOf(IOException.class);
    }
    await()
        .untilAsserted(
            () ->
                assertThat(ensemble.word(1, "mntr"))
                    .containsPattern("revoked_securekeeper_handshake_failures\t1"));
  }

  /** Stops the replica, and puts its folder and the owner's back as the release left them. */
  void reset() throws IOException {
    ensemble.stop();
    for (Path part : changingParts()) {
      if (Files.exists(part)) {
        PathUtils.deleteDirectory(part);
      }
      PathUtils.copyDirectory(original(part), part);
    }
  }

  private List<Path> changingParts() {
    return List.of(ensemble.owner(), ensemble.host(1));
  }

  private Path original(Path part) {
    return folder.resolve("original").resolve(part.getFileName());
  }

  private ZooKeeper connect(Credentials credentials) throws Exception {
    ZooKeeper client = credentials.connect(ensemble.connectString());
    client.addAuthInfo("digest", ANN.getBytes(UTF_8));
    return client;
  }

  private void writeEachKindOfNode(Credentials credentials) throws Exception {
    Id ann = new Id("digest", DigestAuthenticationProvider.generateDigest(ANN));
    List<ACL> onlyAnn = Collections.singletonList(new ACL(Perms.ALL, ann));
    byte[] large = new byte[900_000];
    new Random(1).nextBytes(large);
    try (ZooKeeper client = connect(credentials)) {
      create(client, "/open", null, OPEN_ACL_UNSAFE, PERSISTENT);
      create(client, "/open/empty", new byte[0], OPEN_ACL_UNSAFE, PERSISTENT);
      create(client, "/open/größer als ein Block", large, OPEN_ACL_UNSAFE, PERSISTENT);
      create(client, "/digest", "Ann's".getBytes(UTF_8), onlyAnn, PERSISTENT);
      create(client, "/queue", null, OPEN_ACL_UNSAFE, PERSISTENT);
      create(client, "/queue/item-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
      SetQuotaCommand.createQuota(client, "/queue", new StatsTrack("count=100,bytes=-1"));
    }
  }

  /** A sequential node, under the payload key that is in force. */
  private void writeOneMore(Credentials credentials) throws Exception {
    try (ZooKeeper client = connect(credentials)) {
      byte[] data = ("write " + written.size()).getBytes(UTF_8);
      create(client, "/queue/item-", data, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
    }
  }

  private void create(ZooKeeper client, String path, byte[] data, List<ACL> acl, CreateMode mode)
      throws Exception {
    written.put(client.create(path, data, acl, mode), Node.wrap(data));
  }

  private Credentials addClient(String name) throws IOException {
    owner.run("client", "add", name, "--out", folder.resolve(name));
    return new Credentials(folder.resolve(name));
  }

  private Path backUp(String name) throws Exception {
    Path backup = folder.resolve("backup-" + name);
    WarmJvm.run(release, "backup", "--from", ensemble.host(1).resolve("data"), "--to", backup);
    return backup;
  }

  private void rekey() throws Exception {
    ensemble.stop();
    Path data = ensemble.host(1).resolve("data");
    Path old = Files.move(data, folder.resolve("data-before"));
    owner.run("rekey", "--from", old, "--to", data, "--new-server-ca");
    assertThat(ensemble.launchWaitsForKeys(1, release)).isTrue();
    owner.run("provision");
    ensemble.awaitServing(1);
  }

  private Credentials underNewServerCa(Credentials old) throws IOException {
    Path renewed = Files.createDirectory(Path.of(old.folder() + "-renewed"));
    Files.copy(old.folder().resolve("cert.pem"), renewed.resolve("cert.pem"));
    Files.copy(old.folder().resolve("key.pem"), renewed.resolve("key.pem"));
    Files.copy(ensemble.owner().resolve("server-ca.pem"), renewed.resolve("ca.pem"));
    return new Credentials(renewed);
  }

  @Override
  public void close() {
    ensemble.close();
  }
}
