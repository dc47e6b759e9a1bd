package org.securekeeper.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.ZKClientConfig;
import org.securekeeper.owner.Pem;

/** A client folder: ca.pem, cert.pem and key.pem, and client.properties if the product made it. */
public record Credentials(Path folder) {
  public ZKClientConfig config() throws Exception {
    if (Files.exists(folder.resolve("client.properties"))) {
      return new ZKClientConfig(folder.resolve("client.properties"));
    }
    Path both = folder.resolve("both.pem");
    Files.writeString(
        both,
        Files.readString(folder.resolve("key.pem")) + Files.readString(folder.resolve("cert.pem")));
    ZKClientConfig config = new ZKClientConfig();
    config.setProperty("zookeeper.client.secure", "true");
    config.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty");
    config.setProperty("zookeeper.ssl.keyStore.location", both.toString());
    config.setProperty("zookeeper.ssl.trustStore.location", folder.resolve("ca.pem").toString());
    return config;
  }

  public ZooKeeperAdmin connect(String servers) throws Exception {
    return connect(servers, event -> {}, config(), false);
  }

  public static ZooKeeperAdmin connect(
      String servers, Watcher watcher, ZKClientConfig config, boolean readOnly) throws Exception {
    CountDownLatch connected = new CountDownLatch(1);
    Watcher both =
        event -> {
          if (event.getState().name().contains("Connected")) {
            connected.countDown();
          }
          watcher.process(event);
        };
    ZooKeeperAdmin client = new ZooKeeperAdmin(servers, 30_000, both, readOnly, config);
    assertThat(connected.await(60, TimeUnit.SECONDS)).as("connected to " + servers).isTrue();
    return client;
  }

  public SSLContext sslContext(boolean withCertificate) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setCertificateEntry("ca", Pem.certificates(folder.resolve("ca.pem")).get(0));
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    if (withCertificate) {
      Certificate[] chain =
          Pem.certificates(folder.resolve("cert.pem")).toArray(new Certificate[0]);
      byte[] key =
          Base64.getMimeDecoder()
              .decode(Files.readString(folder.resolve("key.pem")).replaceAll("-----.*-----", ""));
      var factory = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm());
      store.setKeyEntry(
          "key", factory.generatePrivate(new PKCS8EncodedKeySpec(key)), new char[0], chain);
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
