package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.CreateRequest;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;
import org.securekeeper.kit.Stock;

/** A confined client, on a host that ignores ACLs and edits the data to help it. */
class PolicyTest {
  private static final String POLICY =
      "/** all: cn(\"dev\")\n/mine/** all: cn(\"tenant\")\n/lease create: ephemeral\n";

  @TempDir Path folder;

  private void enforce(Ensemble ours, String policy) throws Exception {
    ours.asOwner("policy", "set", Files.writeString(folder.resolve("policy"), policy)).ok();
    ours.asOwner("provision").ok();
  }

  @Test
  void aConfinedClientLearnsNothingAndWritesNothingOutsideItsSubtree() throws Exception {
    try (Ensemble ours = new Ensemble(folder.resolve("ours"), 1, Options.of("skipACL=yes"))) {
      Credentials tenant = ours.addClient("tenant");
      BlockingQueue<String> events = new LinkedBlockingQueue<>();
      try (ZooKeeper dev = ours.connect();
          ZooKeeper confined = tenant.connect(ours.connectString())) {
        confined.addWatch(
            "/",
            event -> events.add(String.valueOf(event.getPath())),
            AddWatchMode.PERSISTENT_RECURSIVE);
        enforce(ours, POLICY);
        assertThat(
                ours.asOwner(
                        "policy",
                        "set",
                        Files.writeString(folder.resolve("bad"), "/x reed: anyone"))
                    .failed())
            .contains("line 1, column 4");
        assertThat(ours.asOwner("policy", "show").ok()).isEqualTo(POLICY);
        assertThat(ours.asOwner("status").ok()).contains("1:read,2:write");

        for (String path :
            List.of(
                "/theirs",
                "/theirs/hidden",
                "/zookeeper/quota/theirs",
                "/zookeeper/quota/theirs/hidden",
                "/zookeeper/quota/mine",
                "/mine")) {
          dev.create(path, "their secret".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
        }
        assertThat(List.of(events.take(), events.take()))
            .containsExactly("/zookeeper/quota/mine", "/mine");
        assertThat(confined.getChildren("/", false)).containsExactlyInAnyOrder("mine", "zookeeper");
        assertThat(confined.exists("/", false).getNumChildren()).isEqualTo(3);
        assertThat(confined.getConfig(false, null)).isNotNull();
        confined.create("/mine/own", "its own".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
        List<ThrowingCallable> denied =
            List.of(
                () -> confined.getData("/theirs", false, null),
                () -> confined.getACL("/theirs", null),
                () -> confined.getChildren("/zookeeper/quota/theirs", false),
                () -> confined.create("/mine", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL),
                () ->
                    confined.multi(
                        List.of(Op.delete("/mine/own", -1), Op.setData("/theirs", null, -1))));
        denied.forEach(
            call -> assertThatThrownBy(call).isInstanceOf(KeeperException.NoAuthException.class));
        await()
            .untilAsserted(
                () -> assertThat(ours.metric(1, "securekeeper_denials")).isEqualTo(denied.size()));
        try (RawClient raw = new RawClient(tenant.sslContext(true), ours.port())) {
          raw.connect(0, new byte[16]);
          CreateRequest lease = new CreateRequest("/lease", null, OPEN_ACL_UNSAFE, 1);
          assertThat(raw.call(OpCode.createContainer, lease)).isEqualTo(-102);
          assertThat(raw.call(OpCode.create, lease)).isZero();
        }
      }

      String hidden = ours.asOwner("path", "encrypt", "/theirs/hidden").ok().strip();
      String own = ours.asOwner("path", "encrypt", "/mine/own").ok().strip();
      String mine = own.substring(0, own.lastIndexOf('/'));
      ours.stop();
      try (Stock stock =
              new Stock(
                  folder.resolve("stock"), Options.of("dataDir=" + ours.host(1).resolve("data")));
          ZooKeeper editor = stock.connect()) {
        byte[] theirs = editor.getData(hidden, false, null);
        editor.setData(hidden, editor.getData(own, false, null), -1);
        for (String parent : List.of(mine, "/zookeeper/quota" + mine)) {
          editor.setData(parent, theirs, -1);
          editor.create(
              parent + hidden.substring(hidden.lastIndexOf('/')),
              theirs,
              OPEN_ACL_UNSAFE,
              PERSISTENT);
        }
      }
      ours.restart();
      try (ZooKeeper dev = ours.connect();
          ZooKeeper confined = tenant.connect(ours.connectString())) {
        List<ThrowingCallable> planted =
            new ArrayList<>(List.of(() -> dev.getData("/theirs/hidden", false, null)));
        for (String path : List.of("/mine", "/zookeeper/quota/mine")) {
          planted.add(() -> confined.getData(path, false, null));
          planted.add(() -> confined.getChildren(path, false));
        }
        planted.forEach(
            call ->
                assertThatThrownBy(call)
                    .isInstanceOf(KeeperException.DataInconsistencyException.class));

        ours.asOwner("policy", "remove").ok();
        ours.asOwner("provision").ok();
        assertThat(confined.getData("/theirs", false, null)).asString().isEqualTo("their secret");
      }
    }
  }

  @Test
  void curatorsLocksWorkInASubtreeAndWatchEndsAnEmbargo() throws Exception {
    try (Ensemble ours = new Ensemble(folder, 1, Options.of())) {
      Credentials tenant = ours.addClient("tenant");
      enforce(ours, POLICY + "/embargo read: after(\"2999-01-01T00:00:00Z\")\n");
      try (CuratorFramework first = curator(ours, tenant);
          CuratorFramework second = curator(ours, tenant);
          ZooKeeper dev = ours.connect()) {
        InterProcessMutex held = new InterProcessMutex(first, "/mine/locks/one");
        InterProcessMutex wanted = new InterProcessMutex(second, "/mine/locks/one");
        held.acquire();
        FutureTask<Boolean> waiter = new FutureTask<>(() -> wanted.acquire(60, TimeUnit.SECONDS));
        new Thread(waiter).start();
        await().until(() -> held.getParticipantNodes().size() == 2);
        assertThat(waiter).isNotDone();
        held.release();
        assertThat(waiter.get()).isTrue();

        dev.create("/embargo", new byte[] {5}, OPEN_ACL_UNSAFE, PERSISTENT);
        assertThatThrownBy(() -> first.getData().forPath("/embargo"))
            .isInstanceOf(KeeperException.NoAuthException.class);
        Instant end = Instant.now().plusSeconds(10);
        ours.asOwner(
                "policy",
                "set",
                Files.writeString(
                    folder.resolve("policy"), "/embargo read: after(\"" + end + "\")"))
            .ok();
        Process watch =
            Product.start(
                Product.command("provision", "--watch", "--interval", 1, "--owner", ours.owner()),
                folder.resolve("watch.log"));
        await().until(() -> first.getData().forPath("/embargo")[0] == 5);
        assertThat(Instant.now()).isAfter(end);
        Product.stop(watch.toHandle());
      }
    }
  }

  private static CuratorFramework curator(Ensemble ours, Credentials credentials) throws Exception {
    CuratorFramework curator =
        CuratorFrameworkFactory.builder()
            .connectString(ours.address(1))
            .zkClientConfig(credentials.config())
            .retryPolicy(new RetryForever(100))
            .build();
    curator.start();
    return curator;
  }
}
