package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.server.SecureKeeperCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.enclave.EntryPool;
import org.securekeeper.host.internal.startup.Replica;
import org.securekeeper.host.internal.startup.ThisProcess;
import org.securekeeper.jni.Enclave;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Internals;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.OwnJvm;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.RawClient;

/** The server runs in this JVM, so that the test can take an enclave from under its clients. */
@OwnJvm
class LostEnclaveTest {
  @TempDir Path folder;

  @Test
  void aLostEnclaveCostsOnlyItsOwnConnections() throws Exception {
    Ensemble ours = new Ensemble(folder, 1, Options.of("securekeeper.clientsPerEnclave=3"));
    ours.stop();
    System.setProperty(
        "zookeeper.securekeeper.nativeDir", Product.DIST.resolve("lib/native").toString());
    Replica replica = ThisProcess.start(ours.host(1).resolve("zoo.cfg"));
    replica.attachToZooKeeper();
    var data = ours.host(1).resolve("data").toFile();
    SecureKeeperCnxnFactory factory = new SecureKeeperCnxnFactory();
    factory.configure(new InetSocketAddress("127.0.0.1", ours.port()), 0);
    factory.startup(new ZooKeeperServer(data, data, 2000));
    try (RawClient asks = ours.raw();
        RawClient idles = ours.raw()) {
      EntryPool.EnclaveLease third = replica.deployment().lease(why -> {});
      try (RawClient elsewhere = ours.raw()) {
        ((Enclave) Internals.field(third, "pooled", "enclave")).close();
        asks.send(RawClient.encode(new RequestHeader(1, OpCode.ping)));
        assertThat(asks.receive()).isNull();
        assertThat(idles.receive()).isNull();
        assertThat(elsewhere.call(OpCode.getData, new GetDataRequest("/", false))).isZero();
      }
      try (RawClient again = new RawClient(ours.credentials().sslContext(true), ours.port())) {
        long session = asks.session().getSessionId();
        assertThat(again.connect(session, asks.session().getPasswd()).getSessionId())
            .isEqualTo(session);
      }
    } finally {
      factory.shutdown();
    }
  }
}
