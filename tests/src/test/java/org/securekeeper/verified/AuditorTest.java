package org.securekeeper.verified;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.verified.Past.*;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.client.Receipt;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;

/** Receipts, versions and the access log, as clients and the owner of one replica use them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AuditorTest {
  private static final String POLICY =
      """
      /**            all: cn("dev")
      /secrets/db    read: cn("alice")
      /shared/**     create, read, write: anyone
      keep /secrets/**
      keep /kept/**
      log  /secrets/**
      """;

  private Path folder;
  private Ensemble ours;
  private ZooKeeper dev;
  private ZooKeeper alice;
  private ZooKeeper bob;

  @BeforeAll
  void start(@TempDir Path made) throws Exception {
    folder = made;
    ours = new Ensemble(folder, 1, Options.of("snapCount=100").verified());
    dev = ours.connect();
    for (String top : List.of("/secrets", "/kept", "/shared")) {
      write(dev, top, "");
    }
    write(dev, "/kept/older", "from before the policy");
    ours.putInForce(POLICY);
    alice = ours.addClient("alice").connect(ours.connectString());
    bob = ours.addClient("bob").connect(ours.connectString());
  }

  @AfterAll
  void stop() throws Exception {
    try (Ensemble stopped = ours;
        ZooKeeper a = dev;
        ZooKeeper b = alice;
        ZooKeeper c = bob) {
      ours.assertNoAlarm();
    }
  }

  private Path data() {
    return ours.host(1).resolve("data");
  }

  private static List<String> told(List<JsonNode> rows, String... members) {
    return rows.stream()
        .map(
            row ->
                Stream.of(members)
                    .map(name -> row.path(name).asText())
                    .collect(Collectors.joining(" "))
                    .strip())
        .toList();
  }

  private List<String> audit(Object... filters) throws Exception {
    return told(ours.audit(1, filters), "certificate", "operation", "outcome", "path", "version");
  }

  private List<String> history(String path) throws Exception {
    return told(
        ours.asOwner("history", path, "--from", data(), "--json").jsonLines(),
        "certificate",
        "state",
        "value");
  }

  @Test
  void whoReadASecretAndWhatItWasBefore() throws Exception {
    String first = hex(write(dev, "/secrets/db", "one"));
    Instant between = Instant.now().plusMillis(1);
    await().until(() -> Instant.now().isAfter(between));
    dev.setData("/secrets/db", bytes("two"), 0);
    assertThat(alice.getData("/secrets/db", false, null)).isEqualTo(bytes("two"));
    assertThat(version(alice, "/secrets/db", first)).isEqualTo("one");
    assertThat(errorOf(() -> alice.setData("/secrets/db", bytes("three"), -1)))
        .isEqualTo(Code.NOAUTH);
    assertThat(errorOf(() -> bob.getData("/secrets/db", false, null))).isEqualTo(Code.NOAUTH);
    assertThat(errorOf(() -> versions(bob, "/secrets/db"))).isEqualTo(Code.NOAUTH);
    assertThat(
            errorOf(() -> bob.multi(List.of(Op.delete("/kept", -1), Op.delete("/secrets/db", -1)))))
        .isEqualTo(Code.NOAUTH);
    assertThat(errorOf(() -> dev.setData("/secrets/db", null, 9))).isEqualTo(Code.BADVERSION);

    List<String> all =
        List.of(
            "CN=dev create2 ok /secrets/db",
            "CN=dev setData ok /secrets/db",
            "CN=alice getData ok /secrets/db",
            "CN=alice getData allowed /secrets/db " + first,
            "CN=alice setData denied /secrets/db",
            "CN=bob getData denied /secrets/db",
            "CN=bob getChildren denied /secrets/db list",
            "CN=bob delete denied /secrets/db",
            "CN=dev setData BADVERSION /secrets/db");
    assertThat(audit("--path", "/secrets/db")).isEqualTo(all);
    assertThat(audit("--path", "/secrets/db", "--client", "alice")).isEqualTo(all.subList(2, 5));
    assertThat(audit("--path", "/secrets/db", "--since", between))
        .isEqualTo(all.subList(1, all.size()));
    assertThat(audit("--path", "/secrets/db", "--until", between)).isEqualTo(all.subList(0, 1));
    assertThat(history("/secrets/db")).containsExactly("CN=dev old one", "CN=dev present two");
  }

  @Test
  void aLoggedReadEndsAsItWouldUnloggedAndTheLogSaysHow() throws Exception {
    write(dev, "/secrets/acl", "hidden");
    dev.setACL(
        "/secrets/acl",
        new ArrayList<>(List.of(new ACL(ZooDefs.Perms.ADMIN, ZooDefs.Ids.ANYONE_ID_UNSAFE))),
        -1);
    assertThat(errorOf(() -> dev.getData("/secrets/acl", false, null))).isEqualTo(Code.NOAUTH);
    assertThat(errorOf(() -> dev.getChildren("/secrets/acl/none", false))).isEqualTo(Code.NONODE);
    CountDownLatch created = new CountDownLatch(1);
    assertThat(dev.exists("/secrets/acl-later", event -> created.countDown())).isNull();
    write(dev, "/secrets/acl-later", "");
    assertThat(created.await(60, TimeUnit.SECONDS)).isTrue();

    assertThat(audit("--path", "/secrets/acl"))
        .containsExactly(
            "CN=dev create2 ok /secrets/acl",
            "CN=dev setACL allowed /secrets/acl",
            "CN=dev getData NOAUTH /secrets/acl",
            "CN=dev getChildren NONODE /secrets/acl/none");
  }

  @Test
  void pipelinedLoggedReadsShowTheWritesBetweenThem() throws Exception {
    write(dev, "/secrets/counter", "");
    List<String> seen = Collections.synchronizedList(new ArrayList<>());
    for (int i = 0; i < 1500; i++) {
      dev.setData("/secrets/counter", bytes("" + i), -1, (code, path, none, stat) -> {}, null);
      dev.getData(
          "/secrets/counter",
          false,
          (code, path, none, data, stat) -> seen.add(code + " " + new String(data, UTF_8)),
          null);
    }
    await().until(() -> seen.size() == 1500);
    assertThat(seen).isEqualTo(IntStream.range(0, 1500).mapToObj(i -> "0 " + i).toList());
    assertThat(versions(dev, "/secrets/counter")).hasSize(1501);
  }

  @Test
  void versionsAreWhatAClientCouldHaveReadWhateverBecameOfTheNode() throws Exception {
    dev.setData("/kept/older", bytes("since"), -1);
    assertThat(values(dev, "/kept/older")).containsExactly("from before the policy", "since");

    long first = write(dev, "/kept/a", "1");
    dev.multi(
        List.of(
            Op.setData("/kept/a", bytes("passing"), -1), Op.setData("/kept/a", bytes("2"), -1)));
    errorOf(
        () -> dev.multi(List.of(Op.setData("/kept/a", bytes("failed"), -1), Op.check("/none", 0))));
    dev.delete("/kept/a", -1);
    assertThat(values(dev, "/kept/a")).containsExactly("1", "2");
    write(dev, "/kept/a", "3");
    assertThat(values(dev, "/kept/a")).containsExactly("1", "2", "3");
    Stat stat = new Stat();
    dev.getData(VERSIONS + hex(first) + "/kept/a", false, stat);
    assertThat(List.of(stat.getMzxid(), (long) stat.getDataLength())).containsExactly(first, 1L);
    assertThat(history("/kept/a"))
        .containsExactly("CN=dev old 1", "CN=dev old 2", "CN=dev deleted null", "CN=dev present 3");

    String lock;
    try (ZooKeeper brief = ours.connect()) {
      lock =
          brief.create(
              "/kept/lock-", bytes("held"), OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
    }
    assertThat(values(dev, lock)).containsExactly("held");
    assertThat(audit("--path", lock))
        .containsExactly("CN=dev create ok " + lock, "null closeSession ok " + lock);
    assertThat(versions(dev, "/kept/never")).isEmpty();
  }

  @Test
  void whatIsNoVersionOrNoReceiptGetsAnError() throws Exception {
    long zxid = write(dev, "/kept/b", "1");
    write(dev, "/shared/unkept", "1");
    assertThat(errorOf(() -> version(dev, "/kept/b", hex(zxid - 1)))).isEqualTo(Code.NONODE);
    assertThat(errorOf(() -> version(dev, "/kept/b", hex(zxid + 1000)))).isEqualTo(Code.NONODE);
    assertThat(errorOf(() -> version(dev, "/kept/b", "" + zxid))).isEqualTo(Code.BADARGUMENTS);
    assertThat(errorOf(() -> versions(dev, "/shared/unkept"))).isEqualTo(Code.NONODE);
    assertThat(errorOf(() -> Receipt.fetch(dev, zxid + 1000))).isEqualTo(Code.NONODE);
    assertThat(errorOf(() -> dev.getChildren("/zookeeper/securekeeper", false)))
        .isEqualTo(Code.NOAUTH);
    assertThat(errorOf(() -> dev.setData(VERSIONS + hex(zxid) + "/kept/b", null, -1)))
        .isEqualTo(Code.NOAUTH);
  }

  @Test
  void theAclOfANodeGuardsItsVersionsEvenIfAnotherTakesItsName() throws Exception {
    String zxid;
    try (ZooKeeper owner = ours.connect()) {
      owner.addAuthInfo("digest", bytes("user:password"));
      Stat stat = new Stat();
      owner.create(
          "/kept/private",
          bytes("mine"),
          new ArrayList<>(
              List.of(
                  new ACL(
                      ZooDefs.Perms.ALL,
                      new Id(
                          "digest",
                          DigestAuthenticationProvider.generateDigest("user:password"))))),
          PERSISTENT,
          stat);
      zxid = hex(stat.getMzxid());
      assertThat(errorOf(() -> version(dev, "/kept/private", zxid))).isEqualTo(Code.NOAUTH);
      owner.delete("/kept/private", -1);
      assertThat(errorOf(() -> versions(dev, "/kept/private"))).isEqualTo(Code.NOAUTH);
      write(dev, "/kept/private", "a squatter's");
      assertThat(version(owner, "/kept/private", zxid)).isEqualTo("mine");
    }
    assertThat(errorOf(() -> version(dev, "/kept/private", zxid))).isEqualTo(Code.NOAUTH);
  }

  @Test
  void aPurgeErasesOldValuesAndTheLogStaysWhole() throws Exception {
    String leaked = hex(write(dev, "/kept/leak", "leaked ".repeat(1000)));
    write(dev, "/kept/leak", "new");
    assertThat(largestValue()).isGreaterThan(7000);
    ours.asOwner("purge", "/kept/leak").ok();

    assertThat(values(dev, "/kept/leak")).containsExactly("new");
    assertThat(errorOf(() -> version(dev, "/kept/leak", leaked))).isEqualTo(Code.NONODE);
    await().until(() -> largestValue() < 7000);
    write(dev, "/kept/leak", "newer");
    assertThat(history("/kept/leak"))
        .containsExactly("CN=dev erased null", "CN=dev old new", "CN=dev present newer");
    assertThat(audit("--path", "/kept/leak")).contains("null purge ok /kept/leak");
  }

  private int largestValue() throws IOException {
    return ArchiveEditor.entries(archiveIn(data())).stream()
        .flatMap(one -> one.values().stream())
        .mapToInt(value -> value.data().length)
        .max()
        .orElse(0);
  }

  @Test
  void aReceiptIsTheWritersOrAnAdminsAndTwoVerifiersAcceptIt() throws Exception {
    var results =
        bob.multi(
            List.of(
                Op.create("/shared/order", bytes("42 crates"), OPEN_ACL_UNSAFE, PERSISTENT),
                Op.create(
                    "/shared/order/line-",
                    null,
                    OPEN_ACL_UNSAFE,
                    CreateMode.PERSISTENT_SEQUENTIAL)));
    assertThat(results).hasSize(2);
    long zxid = bob.exists("/shared/order", false).getMzxid();
    Path client = folder.resolve("client-bob");
    Path receipt = folder.resolve("receipt");
    Path trust = client.resolve("witnesses.txt");
    Product.securekeeper(
            "receipt",
            "get",
            hex(zxid),
            "--client",
            client,
            "--server",
            ours.connectString(),
            "--out",
            receipt)
        .ok();
    assertThat(Receipt.fetch(dev, zxid)).isEqualTo(Files.readAllBytes(receipt));
    assertThat(errorOf(() -> Receipt.fetch(alice, zxid))).isEqualTo(Code.NOAUTH);

    Path data = Files.writeString(folder.resolve("order"), "42 crates");
    assertThat(
            Build.TODAY
                .runBriefly("receipt", "verify", receipt, "--trust", trust, "--data", data)
                .ok())
        .contains(
            "CN=bob", "create /shared/order", "/shared/order/line-0000000000", "Witnessed: 20");
    Files.writeString(data, "43 crates");
    assertThat(
            Build.TODAY
                .runBriefly("receipt", "verify", receipt, "--trust", trust, "--data", data)
                .failed())
        .contains("not a payload");

    Path secondOpinion = Product.ROOT.resolve("build/receipts/second-opinion");
    List<Object> command = new ArrayList<>(List.of(secondOpinion, trust, receipt));
    for (int i = 0; i < 20; i++) { // some under a stamp of their own, and some under a later one
      long next = write(bob, "/shared/order", "" + i);
      write(bob, "/shared/other", "");
      command.add(Files.write(folder.resolve("receipt-" + i), Receipt.fetch(bob, next)));
    }
    assertThat(Product.run(Product.process(command.toArray())).ok())
        .doesNotContain("FAILED")
        .hasLineCount(21);
    Files.writeString(receipt, Files.readString(receipt).replaceFirst("\nindex ", "\nindex 1"));
    assertThat(Product.run(Product.process(secondOpinion, trust, receipt)).code()).isOne();
  }

  @Test
  void usersTextStaysText() throws Exception {
    String path = "/shared/a \"b\"\u202e\u2028";
    Credentials odd = ours.addClient("x\"  setData  ok");
    try (ZooKeeper zk = odd.connect(ours.connectString())) {
      write(zk, path, "");
    }
    write(dev, "/kept/text", "a\nb\u001b[2J");
    assertThat(ours.audit(1, "--client", "x\"  setData  ok"))
        .singleElement()
        .satisfies(row -> assertThat(row.get("path").asText()).isEqualTo(path));
    assertThat(ours.asOwner("audit", "--from", data(), "--path", "/shared").ok())
        .contains("\"CN=x\\\\\\\"  setData  ok\"", "\"/shared/a \\\"b\\\"\\u202e\\u2028\"");
    assertThat(ours.asOwner("history", "/kept/text", "--from", data()).ok())
        .contains("\"a\\u000ab\\u001b[2J\"");
  }

  /** They all go in one entry, and the ledger's heap has only so much room. */
  @Test
  void aSessionsKeptEphemeralsAreBounded() throws Exception {
    String name = "/kept/" + "x".repeat(900_000);
    try (ZooKeeper brief = ours.connect()) {
      List<Code> outcomes = new ArrayList<>();
      for (int i = 0; i < 7; i++) {
        String path = name + i;
        outcomes.add(
            errorOf(() -> brief.create(path, null, OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL)));
      }
      assertThat(outcomes).containsExactly(null, null, null, null, null, null, Code.QUOTAEXCEEDED);
      brief.delete(name + 0, -1);
      brief.create(name + 6, null, OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
    }
    assertThat(versions(dev, name + 6)).hasSize(1);
  }
}
