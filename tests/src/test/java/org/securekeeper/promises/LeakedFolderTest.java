package org.securekeeper.promises;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.securekeeper.promises.Subject.BUILD;
import static org.securekeeper.promises.Subject.asOwner;
import static org.securekeeper.promises.Subject.assertReads;
import static org.securekeeper.promises.Subject.copy;
import static org.securekeeper.promises.Subject.getsASession;
import static org.securekeeper.promises.Subject.restartOn;
import static org.securekeeper.promises.Subject.write;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Product;

/** What a thief of the owner's folder gets, and what the owner can do about it. */
class LeakedFolderTest {
  @TempDir Path folder;

  private static String superDigest() throws Exception {
    return DigestAuthenticationProvider.generateDigest("root:secret");
  }

  private static void assertNoFileHasTheHash(Path owner) throws Exception {
    for (String name : owner.toFile().list()) {
      assertThat(Product.read(owner.resolve(name)))
          .as(name)
          .doesNotContain(superDigest().split(":")[1]);
    }
  }

  @Regression("[owner.json]")
  void superDigestIsNotStoredInClear() throws Exception {
    Path owner = folder.resolve("owner");
    asOwner(owner, "init", "--no-passphrase").ok();
    assertThat(asOwner(owner, "settings", "superDigest", superDigest()).ok())
        .isEqualTo("superDigest=root:x\n");
    assertNoFileHasTheHash(owner);
  }

  @Regression("Unmatched argument")
  void thePassphraseCanBeChanged() throws Exception {
    Path owner = folder.resolve("owner");
    Path next = Files.writeString(folder.resolve("next"), "\uFEFFs\u00e9cond\r\n");
    Build first = BUILD.with(Map.of("SECUREKEEPER_PASSPHRASE", "first"));
    first.run("init", "--owner", owner).ok();
    String path = first.run("path", "encrypt", "/a", "--owner", owner).ok();
    first.run("passphrase", "--owner", owner, "--new-passphrase-file", next).ok();

    assertThat(first.run("passphrase", "--owner", owner, "--no-passphrase").failed())
        .contains("does not open");
    assertThat(asOwner(owner, "passphrase", "--passphrase-file", next).failed())
        .contains("--new-passphrase-file");
    asOwner(owner, "passphrase", "--passphrase-file", next, "--no-passphrase").ok();
    assertThat(asOwner(owner, "path", "encrypt", "/a").ok()).isEqualTo(path);
  }

  @Regression("Unknown option")
  void theDataMovesToANewDeploymentThatTheOldFolderCannotTouch() throws Exception {
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      Path policy = Files.writeString(folder.resolve("policy"), "/** all: cn(\"dev\")\n");
      ours.asOwner("policy", "set", policy).ok();
      ours.asOwner("settings", "superDigest", superDigest()).ok();
      write(ours.credentials(), ours, "/kept");
      try (ZooKeeper zk = ours.connect()) {
        Id ann = new Id("digest", DigestAuthenticationProvider.generateDigest("ann:pw"));
        zk.create(
            "/anns",
            new byte[1],
            Collections.singletonList(new ACL(ZooDefs.Perms.ALL, ann)),
            PERSISTENT);
      }
      ours.stop();

      Path heir = folder.resolve("heir");
      Path moved = folder.resolve("moved");
      Path twin = copy(ours.owner(), folder.resolve("twin"));
      String output = move(ours, moved, heir).ok();
      assertThat(move(ours, folder.resolve("x"), twin).failed())
          .contains("a copy of the same folder");
      assertThat(move(ours, folder.resolve("x"), folder.resolve("x/owner")).failed())
          .contains("apart from");
      assertThat(output)
          .contains("policy: added", "client CA added", "replica added: " + ours.address(1));
      assertNoFileHasTheHash(heir);
      assertThat(ours.asOwner("verify", "--from", moved).failed()).contains("holds the data of");

      String line =
          output
              .lines()
              .filter(one -> one.startsWith("securekeeper.deployment="))
              .findFirst()
              .orElseThrow();
      Files.writeString(ours.host(1).resolve("zoo.cfg"), line + "\n", StandardOpenOption.APPEND);
      restartOn(ours, moved);
      assertThat(ours.asOwner("provision").failed()).contains("another deployment");
      assertThat(asOwner(heir, "provision").ok()).as("the pin came along").doesNotContain("pinned");
      ours.awaitServing(1);

      Credentials dev = issue(heir, "dev");
      assertReads(dev, ours, "/kept");
      assertThatThrownBy(() -> assertReads(issue(heir, "other"), ours, "/kept"))
          .isInstanceOf(KeeperException.NoAuthException.class);
      for (String login : List.of("ann:pw", "root:secret")) {
        try (ZooKeeper zk = dev.connect(ours.connectString())) {
          zk.addAuthInfo("digest", login.getBytes(UTF_8));
          assertThat(zk.getData("/anns", false, null)).as(login).hasSize(1);
        }
      }
      Files.copy(
          heir.resolve("server-ca.pem"),
          ours.credentials().folder().resolve("ca.pem"),
          StandardCopyOption.REPLACE_EXISTING);
      assertThat(getsASession(ours.credentials(), ours)).as("a client of the old CA").isFalse();
    }
  }

  private static Product.Result move(Ensemble ours, Path to, Path heir) throws Exception {
    Path data = ours.host(1).resolve("data");
    return ours.asOwner("rekey", "--from", data, "--to", to, "--to-owner", heir, "--no-passphrase");
  }

  private Credentials issue(Path owner, String name) throws Exception {
    asOwner(owner, "client", "add", name, "--out", folder.resolve("new-" + name)).ok();
    return new Credentials(folder.resolve("new-" + name));
  }
}
