package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.securekeeper;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.cli.SetQuotaCommand;
import org.apache.zookeeper.data.Stat;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.HostScan;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Pki.Terms;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Stock;
import org.securekeeper.protocol.internal.files.DataFolder;

/** Into SecureKeeper, under new keys, and back to stock, with real servers at each stage. */
class MigrationTest {
  static final byte[] PASSWORD = "ann:secret".getBytes(UTF_8);

  @TempDir Path folder;

  private static void plantVariedTree(ZooKeeper zk) throws Exception {
    zk.addAuthInfo("digest", PASSWORD);
    zk.setData("/", "on the root".getBytes(UTF_8), -1);
    zk.create("/null", null, OPEN_ACL_UNSAFE, PERSISTENT);
    zk.create("/größe 名", new byte[0], CREATOR_ALL_ACL, PERSISTENT);
    zk.setACL("/größe 名", zk.getACL("/größe 名", null), 0);
    zk.create("/big", new byte[1_000_000], OPEN_ACL_UNSAFE, PERSISTENT);
    zk.create("/container", null, OPEN_ACL_UNSAFE, CreateMode.CONTAINER);
    zk.create("/ttl", null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_WITH_TTL, null, 3_600_000);
    zk.create("/ephemeral", "canary-payload".getBytes(UTF_8), OPEN_ACL_UNSAFE, EPHEMERAL);
    zk.create("/limited", null, OPEN_ACL_UNSAFE, PERSISTENT);
    StatsTrack quota = new StatsTrack();
    quota.setCountHardLimit(1);
    SetQuotaCommand.createQuota(zk, "/limited", quota);
    zk.create("/queue", null, OPEN_ACL_UNSAFE, PERSISTENT);
    for (int i = 0; i < 300; i++) { // snapshots are taken meanwhile, so they are fuzzy
      zk.delete(zk.create("/queue/n-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL), -1);
    }
  }

  /** All that a client can see, but for the bytes that a quota has counted. */
  static Map<String, String> view(Callable<ZooKeeper> connector) throws Exception {
    Map<String, String> view = new TreeMap<>();
    try (ZooKeeper zk = connector.call()) {
      zk.addAuthInfo("digest", PASSWORD);
      for (String path : ZKUtil.listSubTreeBFS(zk, "/")) {
        Stat stat = new Stat();
        byte[] data = zk.getData(path, false, stat);
        view.put(
            path,
            path.endsWith("_stats")
                ? ""
                : Arrays.hashCode(data) + " " + stat + zk.getACL(path, null));
      }
    }
    return view;
  }

  private static Map<Path, Integer> files(Path root) throws IOException {
    Map<Path, Integer> files = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        files.put(path, Files.isDirectory(path) ? 0 : Arrays.hashCode(Files.readAllBytes(path)));
      }
    }
    return files;
  }

  private Product.Result asOwner(Object... arguments) throws Exception {
    return securekeeper(
        Stream.concat(Stream.of(arguments), Stream.of("--owner", folder.resolve("ours/owner")))
            .toArray());
  }

  /** Leaves half an entry behind the last whole one, as a crash would. */
  private static void tearLastEntry(Path logDir) throws Exception {
    Path log =
        DataFolder.files(logDir, "log").stream()
            .max(
                Comparator.comparing(f -> Long.parseLong(f.toString().replaceAll(".*\\.", ""), 16)))
            .orElseThrow();
    byte[] bytes = Files.readAllBytes(log);
    int end = bytes.length;
    while (bytes[end - 1] == 0) {
      end--;
    }
    Files.write(
        log,
        ByteBuffer.allocate(end + 20).put(bytes, 0, end).putLong(7).putInt(500).putLong(1).array());
  }

  @Test
  void aVariedTreeSurvivesImportRekeyAndExport() throws Exception {
    Options options = Options.of("extendedTypesEnabled=true", "enforceQuota=true");
    Path logs = folder.resolve("logs");
    Stock stock =
        new Stock(
            folder.resolve("stock"),
            Options.of(
                "extendedTypesEnabled=true",
                "snapCount=100",
                "snapshot.compression.method=snappy",
                "dataLogDir=" + logs));
    ZooKeeper planter = stock.connect();
    plantVariedTree(planter);
    Map<String, String> expected = view(stock::connect);
    stock.close();
    tearLastEntry(logs);
    Path source = stock.host(1).resolve("data");
    Path data = folder.resolve("ours/server-1/data");
    var untouched = List.of(files(source), files(logs));

    asOwner("init", "--no-passphrase", "--insecure-platform").ok();
    assertThat(asOwner("import", "--from", source, "--to", data).failed()).contains("--from-log");
    assertThat(asOwner("import", "--from", source, "--from-log", logs, "--to", logs).failed())
        .contains("not an empty folder");
    assertThat(
            asOwner("import", "--from", source, "--from-log", logs, "--to", data, "--dry-run").ok())
        .contains("Would write 15 nodes and 1 sessions");
    assertThat(data).doesNotExist();
    assertThat(asOwner("import", "--from", source, "--from-log", logs, "--to", data).ok())
        .contains("compared 15 of 15 nodes");
    assertThat(List.of(files(source), files(logs))).isEqualTo(untouched);

    try (Ensemble ours = new Ensemble(folder.resolve("ours"), 1, options)) {
      assertThat(view(ours::connect)).isEqualTo(expected);
      try (RawClient resumed = new RawClient(ours.credentials().sslContext(true), ours.port())) {
        assertThat(
                resumed.connect(planter.getSessionId(), planter.getSessionPasswd()).getSessionId())
            .isEqualTo(planter.getSessionId());
      }
      try (ZooKeeper zk = ours.connect()) {
        assertThat(zk.create("/queue/n-", new byte[1], OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL))
            .isEqualTo("/queue/n-0000000300");
        assertThatThrownBy(() -> zk.create("/limited/x", null, OPEN_ACL_UNSAFE, PERSISTENT))
            .isInstanceOf(KeeperException.QuotaExceededException.class);
      }
      assertThat(HostScan.find(ours, "canary-payload", "größe")).isEmpty();
      expected = view(ours::connect);

      // Once rekey has run, a replica that still has the old data refuses the new keys.
      String storedBefore = asOwner("path", "encrypt", "/queue").ok();
      asOwner("rekey", "--from", data, "--to", folder.resolve("rekeyed")).ok();
      assertThat(asOwner("path", "encrypt", "/queue").ok()).isNotEqualTo(storedBefore);
      assertThat(asOwner("provision").failed()).contains("key set 1", "key set 2");
      ours.stop();
      Files.move(data, folder.resolve("before rekey"));
      Files.move(folder.resolve("rekeyed"), data);
      ours.runDev();
      assertThat(view(ours::connect)).isEqualTo(expected);
      assertThat(securekeeper("status", ours.address(1)).ok()).contains("1:retired,2:write");
      assertThat(asOwner("verify", "--from", folder.resolve("before rekey")).failed())
          .contains("--old-keys");
      assertThat(asOwner("verify", "--old-keys", "--from", folder.resolve("before rekey")).ok())
          .contains("0 damaged");
      assertThat(ours.log(1)).doesNotContain("igests are not matching");
    }

    asOwner("export", "--from", data, "--to", folder.resolve("exported")).ok();
    try (Stock again =
        new Stock(
            folder.resolve("again"),
            Options.of("extendedTypesEnabled=true", "dataDir=" + folder.resolve("exported")))) {
      assertThat(view(again::connect)).isEqualTo(expected);
    }

    String oldCa = Files.readString(folder.resolve("ours/owner/server-ca.pem"));
    asOwner("rekey", "--to-hardware", "--from", data, "--to", folder.resolve("for hardware")).ok();
    asOwner("client", "add", "new", "--out", folder.resolve("new")).ok();
    assertThat(Files.readString(folder.resolve("new/ca.pem")))
        .isNotEqualTo(oldCa)
        .isEqualTo(Files.readString(folder.resolve("ours/owner/server-ca.pem")));
    assertThat(Files.readString(folder.resolve("ours/owner/owner.json")))
        .contains("\"insecurePlatform\" : false");
  }

  @Test
  void aFailedImportLeavesNothingBehind() throws Exception {
    Path source;
    try (Stock stock = new Stock(folder.resolve("stock"), Options.of("snapCount=20"));
        ZooKeeper zk = stock.connect()) {
      source = stock.host(1).resolve("data");
      for (int i = 0; i < 60; i++) {
        zk.create("/n", new byte[30_000], OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL);
      }
      zk.create("/zookeeper/securekeeper", null, OPEN_ACL_UNSAFE, PERSISTENT);
      asOwner("init", "--no-passphrase").ok();
      Path out = Files.createDirectory(folder.resolve("out"));
      assertThat(asOwner("import", "--from", source, "--to", out.resolve("data")).failed())
          .contains("/zookeeper/securekeeper: that name is reserved");
      assertThat(out).isEmptyDirectory();
      zk.delete("/zookeeper/securekeeper", -1);

      Files.createSymbolicLink(source.resolve("myid"), folder.resolve("ours/owner/secrets.json"));
      assertThat(asOwner("import", "--from", source, "--to", folder.resolve("linked")).ok())
          .contains("ignoring " + source.resolve("myid"));
      assertThat(folder.resolve("linked/myid")).doesNotExist();
      Files.delete(source.resolve("myid"));

      // A limit on the size of files fails the write as a full disk would.
      String limited = "ulimit -f 1000; exec \"$@\"";
      assertThat(
              Product.run(
                      Product.process(
                          "sh",
                          "-c",
                          limited,
                          "sh",
                          Product.DIST.resolve("bin/securekeeper"),
                          "import",
                          "--owner",
                          folder.resolve("ours/owner"),
                          "--from",
                          source,
                          "--to",
                          out.resolve("data")))
                  .failed())
          .contains("File too large");
      assertThat(out).isEmptyDirectory();
    }
    for (Path snapshot : DataFolder.files(source, "snapshot")) {
      Files.write(snapshot, Arrays.copyOf(Files.readAllBytes(snapshot), 100));
    }
    assertThat(asOwner("import", "--from", source, "--to", folder.resolve("cut")).failed())
        .contains("damaged or cut short");
    for (Path snapshot : DataFolder.files(source, "snapshot")) {
      Files.delete(snapshot);
    }
    assertThat(asOwner("import", "--from", source, "--to", folder.resolve("from logs alone")).ok())
        .contains("64 nodes");
    Files.delete(source.resolve("version-2/log.1"));
    assertThat(asOwner("import", "--from", source, "--to", folder.resolve("gap")).failed())
        .contains("the logs lack the transactions");
  }

  @Test
  void theOwnersCaIsReadFromEachKindOfFile() throws Exception {
    Pki ca = Pki.root("CN=Own CA", Terms.CA.key("RSA-2048"));
    StringWriter pkcs1 = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(pkcs1)) {
      writer.writeObject(ca.keys().getPrivate());
    }
    String messy =
        "\uFEFFBag Attributes\n  friendlyName: ca\n# a comment\n" + ca.certificatesPem() + pkcs1;
    assertThat(messy).contains("BEGIN RSA PRIVATE");
    List<Path> files =
        new ArrayList<>(
            List.of(Files.writeString(folder.resolve("messy.pem"), messy.replace("\n", " \r\n"))));
    for (String type : List.of("PKCS12", "JKS")) {
      KeyStore store = KeyStore.getInstance(type);
      store.load(null, null);
      store.setKeyEntry(
          "ca",
          ca.keys().getPrivate(),
          "changeit".toCharArray(),
          ca.chain().toArray(new X509Certificate[0]));
      try (var out = Files.newOutputStream(folder.resolve(type))) {
        store.store(out, "changeit".toCharArray());
      }
      files.add(folder.resolve(type));
    }
    for (Path file : files) {
      ProcessBuilder init =
          Product.command(
              "init",
              "--owner",
              file + ".owner",
              "--no-passphrase",
              "--client-ca",
              file,
              "--client-ca-key",
              file);
      if (!file.toString().endsWith(".pem")) {
        assertThat(Product.run(init).failed()).contains("SECUREKEEPER_STORE_PASSWORD");
      }
      init.environment().put("SECUREKEEPER_STORE_PASSWORD", "changeit");
      Product.run(init).ok();
      assertThat(Files.readString(Path.of(file + ".owner/owner.json")))
          .contains(Base64.getEncoder().encodeToString(ca.chain().get(0).getEncoded()));
    }
  }
}
