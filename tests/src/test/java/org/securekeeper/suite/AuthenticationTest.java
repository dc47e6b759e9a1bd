package org.securekeeper.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.OwnJvm;

/** The schemes and settings that the differential test does not reach. */
@OwnJvm
class AuthenticationTest {
  @TempDir Path folder;

  private static String sha256Id(String password) {
    return password.split(":")[0]
        + ":"
        + Base64.getEncoder().encodeToString(Images.sha256(password.getBytes(UTF_8)));
  }

  @Test
  void saslAndAnotherDigestAlgorithmAndTheHostsSuperDigestWork() throws Exception {
    Path jaas =
        Files.writeString(
            folder.resolve("jaas.conf"),
            """
            Server { org.apache.zookeeper.server.auth.DigestLoginModule required user_ann="right"; };
            Ann { org.apache.zookeeper.server.auth.DigestLoginModule required username="ann" password="right"; };
            Liar { org.apache.zookeeper.server.auth.DigestLoginModule required username="ann" password="wrong"; };
            """);
    System.setProperty("java.security.auth.login.config", jaas.toString());
    Options options =
        Options.of(
                "fips-mode=false",
                "authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
                "DigestAuthenticationProvider.digestAlg=SHA-256",
                "DigestAuthenticationProvider.superDigest=" + sha256Id("root:secret"))
            .flags("-Djava.security.auth.login.config=" + jaas);
    try (Ensemble ours = new Ensemble(folder, 1, options);
        ZooKeeper ann = sasl(ours, "Ann");
        ZooKeeper other = ours.connect()) {
      List<ACL> acl =
          new ArrayList<>(
              List.of(
                  new ACL(Perms.ALL, new Id("sasl", "ann")),
                  new ACL(Perms.READ, new Id("digest", sha256Id("bob:pw")))));
      ann.create("/sasl", new byte[1], acl, PERSISTENT);
      assertThat(ann.getACL("/sasl", null)).isEqualTo(acl);
      assertThatThrownBy(() -> other.getData("/sasl", false, null))
          .isInstanceOf(KeeperException.NoAuthException.class);

      other.addAuthInfo("digest", "bob:pw".getBytes(UTF_8));
      assertThat(other.getACL("/sasl", null).get(1).getId().getId()).isEqualTo("bob:x");
      assertThatThrownBy(() -> other.setData("/sasl", null, -1))
          .isInstanceOf(KeeperException.NoAuthException.class);
      other.addAuthInfo("digest", "root:secret".getBytes(UTF_8));
      assertThat(other.setData("/sasl", null, -1).getVersion()).isEqualTo(1);

      try (ZooKeeper liar = sasl(ours, "Liar")) {
        await().until(() -> liar.getState() == ZooKeeper.States.AUTH_FAILED);
      }
    }
  }

  private static ZooKeeper sasl(Ensemble ours, String section) throws Exception {
    ZKClientConfig config = ours.credentials().config();
    config.setProperty(ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, section);
    config.setProperty("zookeeper.fips-mode", "false");
    return Credentials.connect(ours.connectString(), event -> {}, config, false);
  }
}
