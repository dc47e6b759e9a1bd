package org.securekeeper.tenants;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;
import static org.securekeeper.tenants.Nodes.errorOf;
import static org.securekeeper.tenants.Nodes.make;
import static org.securekeeper.tenants.Nodes.read;

import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ExistsRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Ports;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Tenant;

/** The provider's commands, on a replica that is never restarted. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ProviderTest {
  private Path folder;
  private Ensemble shared;
  private Tenant red;
  private int nextPort;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    Tenant.init(folder, "audited", 1);
    Options options =
        Options.of("securekeeper.tenantIdleSeconds=1", "extendedTypesEnabled=true")
            .flags("-Dznode.container.checkIntervalMs=100");
    shared = new Ensemble(folder, 1, options.sharedBy("red", "audited"));
    red = new Tenant(shared, "red");
    nextPort = shared.port() + 10;
  }

  @AfterAll
  void stop() {
    shared.close();
  }

  /** It is provisioned through the port that all share. */
  private Tenant admit(String name, int witnesses, Object... limits) throws Exception {
    Tenant tenant = new Tenant(shared, name);
    Object[] add = {
      "add", name, "--deployment", Tenant.init(folder, name, witnesses), "--port", ++nextPort
    };
    shared.asProvider(1, Stream.concat(Stream.of(add), Stream.of(limits)).toArray()).ok();
    Files.writeString(tenant.folder().resolve("port"), nextPort + "\n");
    if (witnesses > 0) {
      shared.launchWitness(tenant.witness(1));
    }
    assertThat(tenant.asOwner("status", shared.address(1)).failed())
        .contains("it has no keys of this tenant; run provision");
    tenant.asOwner("provision", shared.address(1)).ok();
    tenant.asOwner("client", "add", "dev", "--out", tenant.credentials().folder()).ok();
    return tenant;
  }

  private String terms() throws Exception {
    return shared.asProvider(1, "list", "--json").jsonLines().stream()
        .map(one -> one.get("name") + " " + one.get("port") + " " + one.get("limits"))
        .toList()
        .toString();
  }

  @Test
  void aMistakeIsNamedAndChangesNothing() throws Exception {
    String before = terms();
    String id = "ab".repeat(32);
    Map<List<Object>, String> mistakes = new LinkedHashMap<>();
    for (String name : List.of("Red", "a.b", "../x", "9", "x-", "a".repeat(64), "")) {
      mistakes.put(List.of("add", name, "--deployment", id), "cannot name a tenant");
    }
    mistakes.put(List.of("add", "red", "--deployment", id), "There is a tenant red already");
    mistakes.put(List.of("add", "new", "--deployment", "abc"), "64 hex digits");
    mistakes.put(
        List.of("add", "new", "--deployment", red.listed(1).get("deployment").asText()),
        "is the tenant red already");
    mistakes.put(
        List.of("add", "new", "--deployment", id, "--port", red.port()),
        "belongs to the tenant red");
    mistakes.put(
        List.of("add", "new", "--deployment", id, "--port", shared.port()),
        "Cannot listen on port");
    mistakes.put(
        List.of("add", "new", "--deployment", id, "--port", 70_000),
        "--port must be from 1 to 65535");
    mistakes.put(
        List.of("add", "new", "--deployment", id, "--nodes", "0"),
        "--nodes must be a whole number from 1");
    mistakes.put(List.of("limits", "red", "--nodes", "5000001"), "to 5000000");
    mistakes.put(List.of("limits", "red", "--nodes", "1K"), "not \"1K\"");
    mistakes.put(List.of("limits", "red", "--bytes", "9".repeat(20) + "T"), "powers of 1024");
    mistakes.put(
        List.of("limits", "red", "--nodes", "7", "--port", new Tenant(shared, "audited").port()),
        "belongs to the tenant audited");
    mistakes.put(
        List.of("limits", "rde", "--nodes", "7"),
        "There is no tenant rde. The closest name is red.");
    mistakes.put(List.of("remove", "rde", "--yes"), "There is no tenant rde");
    try (ServerSocket taken = Ports.bind(++nextPort)) {
      mistakes.put(
          List.of("limits", "red", "--nodes", "7", "--port", taken.getLocalPort()),
          "Cannot listen on port " + nextPort);
      for (var mistake : mistakes.entrySet()) {
        assertThat(shared.asProvider(1, mistake.getKey().toArray()).failed())
            .contains(mistake.getValue());
      }
    }
    assertThat(terms()).isEqualTo(before);
  }

  @Test
  void aDeploymentThatWasNotAdmittedIsToldSo() throws Exception {
    Tenant.init(folder, "stranger", 0);
    Tenant stranger = new Tenant(shared, "stranger");
    assertThat(stranger.asOwner("provision", shared.address(1)).failed())
        .contains("this deployment is no tenant here");
    assertThat(stranger.asOwner("provision", red.address(1)).failed())
        .contains("belongs to another deployment");
    assertThat(stranger.asOwner("verify", "--from", shared.host(1).resolve("data")).failed())
        .contains("is no tenant in");
    assertThat(red.asOwner("status").ok()).contains("ready");
    assertThat(Build.TODAY.runBriefly("status", shared.address(1)).ok())
        .contains("ready", "standalone");
  }

  private RawClient byName(Tenant tenant, String host) throws Exception {
    RawClient client = new RawClient(tenant.credentials().sslContext(true), shared.port());
    SSLParameters parameters = client.socket.getSSLParameters();
    parameters.setServerNames(host.isEmpty() ? List.of() : List.of(new SNIHostName(host)));
    client.socket.setSSLParameters(parameters);
    return client;
  }

  @Test
  void onTheSharedPortTheHostNamePicksTheTenant() throws Exception {
    try (ZooKeeper zk = red.connect();
        RawClient named = byName(red, "RED.zk1.example.com")) {
      make(zk, "/by-name", "");
      named.connect(0, new byte[16]);
      assertThat(named.call(OpCode.exists, new ExistsRequest("/by-name", false))).isZero();
    }
    Map.of(
            "",
            "unrecognized_name",
            "nobody.example.com",
            "unrecognized_name",
            "audited.example.com",
            "PKIX")
        .forEach(
            (host, failure) ->
                assertThatThrownBy(
                        () -> {
                          try (RawClient wrong = byName(red, host)) {
                            wrong.socket.startHandshake();
                          }
                        })
                    .hasMessageContaining(failure));
  }

  @Test
  void theAlertsAndTheReferenceNameMetricsThatExist() throws Exception {
    String reference =
        Product.read(Product.ROOT.resolve("docs/reference.md"))
            .replaceAll("(?s).*After `securekeeper_tenant_`(.*?)\n\n.*", "$1");
    List<String> listed =
        Pattern.compile("(?m)^\\| [^|]*")
            .matcher(reference)
            .results()
            .flatMap(cell -> Pattern.compile("`(\\w+)`").matcher(cell.group()).results())
            .map(name -> name.group(1))
            .toList();
    List<String> alerted =
        Pattern.compile("securekeeper_tenant_(\\w+)")
            .matcher(Product.read(Product.DIST.resolve("share/alerts-tenants.yml")))
            .results()
            .map(name -> name.group(1))
            .toList();
    String metrics = shared.word(1, "mntr");
    for (List<String> names : List.of(listed, alerted)) {
      assertThat(names)
          .isNotEmpty()
          .allMatch(name -> metrics.contains("zk_red_securekeeper_tenant_" + name + "\t"));
    }
  }

  @Test
  void largeRepliesAndMultisCountTowardsTheFairRateOfAVerifiedTenantToo() throws Exception {
    Tenant audited = new Tenant(shared, "audited");
    try (ZooKeeper modest = red.connect();
        ZooKeeper zk = audited.connect()) {
      make(zk, "/large", "x".repeat(1_000_000));
      List<Callable<?>> costly =
          List.of(
              () -> zk.getData("/large", false, null),
              () -> zk.multi(Collections.nCopies(500, Op.check("/", -1))),
              () -> zk.multi(Collections.nCopies(500, Op.getData("/"))));
      for (Callable<?> request : costly) {
        zk.exists("/", false); // which pays for the last
        zk.exists("/", false);
        long before = audited.metric(1, "pauses");
        await()
            .until(
                () -> {
                  modest.exists("/", false);
                  request.call();
                  return audited.metric(1, "pauses") > before;
                });
      }
      zk.delete("/large", -1);
    }
  }

  @Test
  void limitsAndPortsChangeUnderARunningClient() throws Exception {
    Tenant tenant = admit("growing", 0, "--nodes", 2, "--bytes", "1M");
    try (ZooKeeper zk = tenant.connect()) {
      make(zk, "/a", "");
      make(zk, "/b", "");
      assertThat(errorOf(() -> make(zk, "/c", ""))).isEqualTo(Code.QUOTAEXCEEDED);
      assertThat(errorOf(() -> make(zk, "/a", ""))).isEqualTo(Code.NODEEXISTS);
      zk.multi(
          List.of(
              Op.delete("/b", -1), Op.create("/c", null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT)));
      assertThat(shared.asProvider(1, "limits", "growing", "--nodes", 3, "--port", ++nextPort).ok())
          .containsPattern("nodes +3 +2\nbytes +1M");
      make(zk, "/d", "");
      assertThat(shared.asProvider(1, "limits", "growing", "--nodes", 1).ok())
          .contains("what it has stays");
      zk.setData("/d", new byte[10], -1);
      zk.delete("/d", -1);
    }
    assertThatThrownBy(tenant::raw).hasMessageContaining("refused");
    try (ZooKeeper zk = tenant.credentials().connect("127.0.0.1:" + nextPort)) {
      assertThat(zk.getChildren("/", false)).containsExactlyInAnyOrder("zookeeper", "a", "c");
    }
    assertThat(
            List.of(
                tenant.metric(1, "nodes"),
                tenant.metric(1, "max_nodes"),
                tenant.metric(1, "refused_nodes")))
        .containsExactly(2L, 1L, 1L);
    assertThat(shared.log(1)).contains("The tenant growing has reached its limit of 2 nodes");
  }

  @Test
  void aFullArchiveStopsItsTenantUntilTheLimitIsRaised() throws Exception {
    Tenant tenant = admit("chatty", 1, "--archive", "8K");
    try (ZooKeeper zk = tenant.connect()) {
      await().until(() -> errorOf(() -> zk.setData("/", null, -1)) == Code.CONNECTIONLOSS);
      assertThat(tenant.asOwner("status").failed())
          .contains("its archive has reached the provider's limit");
      shared.asProvider(1, "limits", "chatty", "--archive", "1G").ok();
      await().until(() -> errorOf(() -> zk.setData("/", null, -1)) == Code.OK);
    }
    shared.assertNoAlarm();
  }

  private Product.Result remove(String name, String typed) throws Exception {
    Path answer = Files.writeString(folder.resolve("answer"), typed);
    return Product.run(
        Product.command("tenant", "remove", name, "--config", shared.host(1).resolve("zoo.cfg"))
            .redirectInput(answer.toFile()));
  }

  @Test
  void removingAsksFirstAndFreesNodesEnclavesAndFiles() throws Exception {
    long nodes = shared.metric(1, "znode_count");
    Tenant tenant = admit("leaving", 1);
    String id = tenant.listed(1).get("deployment").asText();
    try (ZooKeeper zk = tenant.connect()) {
      make(zk, "/kept", "for now");
      assertThat(remove("leaving", "yes\n").failed())
          .contains("deletes the 1 nodes of leaving", "Nothing was changed");
      assertThat(read(zk, "/kept")).isEqualTo("for now");
      assertThat(shared.host(1).resolve("data/tenants").toFile().list())
          .anyMatch(name -> name.startsWith("leaving"));
      assertThat(remove("leaving", " leaving\r\n").ok()).contains("Removed leaving");
      assertThat(errorOf(() -> read(zk, "/kept"))).isEqualTo(Code.CONNECTIONLOSS);
      assertThat(shared.metric(1, "znode_count")).isEqualTo(nodes);
      assertThat(shared.word(1, "mntr")).doesNotContain("leaving");
      assertThat(tenant.keyFolders(1)).isEmpty();
      assertThat(shared.host(1).resolve("data/tenants").toFile().list())
          .noneMatch(name -> name.startsWith("leaving"));
      awaitNoEnclaveOrThread();
      shared.asProvider(1, "add", "leaving", "--deployment", id, "--port", tenant.port()).ok();
      assertThat(tenant.listed(1).get("problem").asText()).contains("it has no keys");
      assertThat(tenant.metric(1, "nodes")).isZero();
    }
  }

  /** Only the VIRTUAL build maps an enclave from its file. */
  private void awaitNoEnclaveOrThread() {
    Path process = Path.of("/proc/" + shared.pid(1));
    await()
        .untilAsserted(
            () -> {
              assertThat(Files.readString(process.resolve("maps"))).doesNotContain(".enclave");
              assertThat(shared.word(1, "mntr")).doesNotContainPattern("tenant_enclaves\t[1-9]");
              try (Stream<Path> threads = Files.list(process.resolve("task"))) {
                assertThat(threads.map(thread -> Product.read(thread.resolve("comm"))))
                    .noneMatch(name -> name.matches("(?s)securekeeper-(wi|hi|ar|in|en).*"));
              }
            });
  }

  @Test
  void anIdleTenantHasNoEnclaveAndNoThreadUntilItIsNeeded() throws Exception {
    Tenant audited = new Tenant(shared, "audited");
    for (int round = 0; round < 2; round++) {
      for (Tenant tenant : List.of(red, audited)) {
        try (RawClient first = tenant.raw();
            ZooKeeper zk = tenant.connect()) {
          assertThat(first.session().getSessionId()).as("it opens at the first try").isNotZero();
          assertThat(make(zk, "/woken-", CreateMode.PERSISTENT_SEQUENTIAL)).startsWith("/woken-0");
          assertThat(tenant.metric(1, "enclaves")).isPositive();
        }
      }
      awaitNoEnclaveOrThread();
    }
    assertThat(audited.asOwner("status").ok()).contains("witness");
    assertThat(
            audited
                .asOwner("audit", "--json", "--path", "/", "--from", shared.host(1).resolve("data"))
                .jsonLines())
        .filteredOn(event -> event.get("path").asText().startsWith("/woken-"))
        .hasSize(2);
    shared.assertNoAlarm();
  }

  @Test
  void containersAndTtlNodesExpireInEachTenant() throws Exception {
    for (Tenant tenant : List.of(red, new Tenant(shared, "audited"))) {
      try (ZooKeeper zk = tenant.connect()) {
        make(zk, "/unused", CreateMode.CONTAINER);
        make(zk, "/box", CreateMode.CONTAINER);
        zk.create("/box/brief", null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_WITH_TTL, null, 1);
        await().until(() -> zk.exists("/box", false) == null);
        zk.delete("/unused", 0);
      }
    }
    shared.assertNoAlarm();
  }

  @Test
  void sharedAndSingleFoldersAreNotTakenForEachOther() throws Exception {
    Path single =
        Files.writeString(
            folder.resolve("single.cfg"),
            "clientPort=" + ++nextPort + "\ndataDir=" + shared.host(1).resolve("data"));
    assertThat(Product.securekeeper("server", single).failed())
        .contains("holds the data of a shared ensemble");
    assertThat(Build.TODAY.runBriefly("tenant", "list", "--config", single).failed())
        .contains("it lacks securekeeper.shared=true");
    Path saved = folder.resolve("saved");
    Build.TODAY
        .runBriefly(
            "tenant", "save", "red", "--from", shared.host(1).resolve("data"), "--to", saved)
        .ok();
    Files.writeString(
        single, "securekeeper.shared=true\nclientPort=" + nextPort + "\ndataDir=" + saved);
    assertThat(Product.securekeeper("server", single).failed())
        .contains("holds the data of a single ensemble");
  }
}
