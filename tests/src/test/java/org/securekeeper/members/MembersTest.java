package org.securekeeper.members;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Build;
import org.securekeeper.kit.Crls;
import org.securekeeper.kit.Members;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.Stock;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Keyholder;

/** The commands on a shared folder that need no replica. */
class MembersTest {
  @TempDir Path folder;
  private Members members;

  @BeforeEach
  void makeMembers() throws Exception {
    members = Members.create(folder, folder.resolve("owner"));
  }

  private static Map<Path, String> contentOf(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(Files::isRegularFile)
          .collect(Collectors.toMap(file -> file, Product::read));
    }
  }

  /** Returns what the proposal says. */
  private String assertNeedsTwo(Object... command) throws Exception {
    String before = members.run("", "charter", "show").ok();
    String proposed = members.run("alice", command).ok();
    assertThat(proposed)
        .contains("alice has approved, and 1 is missing", "Nothing has changed yet");
    String id = Members.idIn(proposed);
    assertThat(members.run("", "proposal", "apply", id).failed()).contains("has not passed");
    members.run("carol", "proposal", "approve", id).ok();
    assertThat(members.run("", "charter", "show").ok()).isEqualTo(before);
    members.run("", "proposal", "apply", id).ok();
    assertThat(members.run("", "charter", "show").ok()).isNotEqualTo(before);
    return proposed;
  }

  @Test
  void eachCommandThatChangesTheCharterOnlyProposes() throws Exception {
    members.found("init", "--insecure-platform");
    String measurement = "ab".repeat(32);
    assertThat(assertNeedsTwo("trust", "add", measurement))
        .contains("+ measurement " + measurement)
        .doesNotContain("Approved");
    assertThat(members.run("", "trust", "list").ok()).contains(measurement);
    assertThat(assertNeedsTwo("trust", "remove", measurement))
        .contains("- measurement " + measurement);

    Path policy =
        Files.writeString(folder.resolve("policy.txt"), "/a read: anyone\n# \u001b[2J\u202e\n");
    assertThat(assertNeedsTwo("policy", "set", policy))
        .contains("+ policy, line 1: /a read: anyone", "line 2: # \\u001b[2J\\u202e");
    assertThat(members.run("", "policy", "show").ok()).isEqualTo(Files.readString(policy));
    assertThat(assertNeedsTwo("policy", "remove")).contains("ACLs alone decide");

    Pki company = Pki.root("CN=company", Pki.Terms.CA);
    Path ca = company.writeTo(folder.resolve("ca")).resolve("cert.pem");
    Path crl = Files.write(folder.resolve("ca.crl"), Crls.of(company, 1).der());
    assertThat(assertNeedsTwo("client-ca", "add", ca))
        .containsPattern("\\+ client-ca sha256:\\w+: CN=company");
    assertThat(assertNeedsTwo("crl", "add", crl)).contains("+ crl " + crl);
    assertNeedsTwo("crl", "remove", crl);
    assertNeedsTwo("client-ca", "remove", "--cert", ca);

    String machine = "key:" + "12".repeat(32);
    assertThat(assertNeedsTwo("provision", "127.0.0.1:1", "--name", "zk"))
        .contains("+ replica 127.0.0.1:1: admitted, also as zk");
    assertThat(assertNeedsTwo("provision", "--pin", "127.0.0.1:1=" + machine))
        .contains("+ machine 127.0.0.1:1: " + machine);
    assertThat(assertNeedsTwo("provision", "--replace", "127.0.0.1:1"))
        .contains("- machine 127.0.0.1:1: " + machine);
    assertThat(assertNeedsTwo("provision", "--forget", "127.0.0.1:1"))
        .contains("- replica 127.0.0.1:1");
    assertThat(members.run("", "charter", "log").ok())
        .containsSubsequence(
            "Charter 13 ", "approved by alice", "approved by carol", "up to charter 13");
  }

  @Test
  void aClientGetsItsCertificateOnlyOnceApprovedAndOneMemberRevokesIt() throws Exception {
    members.found("init");
    Path out = folder.resolve("app");
    Object[] add = {
      "client",
      "add",
      "app",
      "--out",
      out,
      "--subject",
      "CN=app,O=Example",
      "--san",
      "DNS:app.example"
    };
    String stale = Members.idIn(members.run("alice", add).ok());
    assertThat(out.toFile().list()).containsExactly("key.pem");
    assertThat(members.run("alice bob", "client", "fetch", "app", "--out", out).failed())
        .contains("has no client app");

    members.both("client-ca", "add", "--new");
    assertThat(members.run("bob", "proposal", "approve", stale).failed()).contains("is outdated");
    assertThat(assertNeedsTwo(add)).contains("CN=app,O=Example, also DNS:app.example");
    assertThat(members.run("alice", "client", "fetch", "app", "--out", out).failed())
        .contains("1 is missing");
    members.both("client", "fetch", "app", "--out", out);
    X509Certificate issued = Pem.leaf(out.resolve("cert.pem"));
    assertThat(issued.getPublicKey().getEncoded())
        .isEqualTo(Crypto.publicHalf(Pem.privateKey(out.resolve("key.pem"))));
    assertThat(members.run("", "client", "list").ok())
        .startsWith("valid    until " + issued.getNotAfter().toInstant());

    assertThat(members.run("", "client", "revoke", "app").failed()).contains("This needs a member");
    members.run("carol", "client", "revoke", "app").ok();
    assertThat(members.run("", "client", "list").ok()).startsWith("revoked");
    assertThat(
            members
                .run("alice bob", "client", "fetch", "app", "--out", folder.resolve("again"))
                .failed())
        .contains("That key is revoked");
    assertThat(members.run("", "charter", "log").ok()).contains("Revoked by carol");
  }

  @Test
  void noFileHoldsASecretOrAShareAndReleasedSharesServeOnce() throws Exception {
    Files.writeString(folder.resolve("dave.txt"), "dave's own\n");
    Build.TODAY
        .runBriefly(
            "member",
            "new",
            "dave",
            "--out",
            folder.resolve("dave"),
            "--passphrase-file",
            folder.resolve("dave.txt"))
        .ok();
    members.run("", "init", "--no-passphrase").ok();
    String stored = members.run("", "path", "encrypt", "/payroll").ok().strip();
    String hash = "h".repeat(27) + "=";
    members.found("share");
    members.both("member", "add", folder.resolve("dave/member.pem"));
    members.both("settings", "superDigest", "root:" + hash);

    Object[] command = {"path", "encrypt", "/payroll"};
    assertThat(members.run("", command).failed())
        .contains("Nobody has given a share, and 2 are missing");
    String request = Members.idIn(members.run("alice", command).failed());
    assertThat(members.run("dave", "release", request).failed())
        .contains("The passphrase does not open");
    assertThat(
            members
                .run("dave", "release", request, "--passphrase-file", folder.resolve("dave.txt"))
                .ok())
        .contains("alice asks", "securekeeper path encrypt /payroll");

    List<String> forms = new ArrayList<>(List.of(hash, "payroll"));
    secretsAndShares().forEach(secret -> forms.addAll(formsOf(secret)));
    contentOf(folder)
        .forEach((file, text) -> assertThat(text).as("%s", file).doesNotContain(forms));

    assertThat(members.run("alice", "path", "encrypt", "/other").failed()).contains("1 is missing");
    assertThat(members.run("alice", command).ok().strip()).isEqualTo(stored);
    assertThat(members.run("alice", command).failed()).contains("1 is missing");
    assertThat(members.run("", "passphrase").failed())
        .contains("is shared, so it has no passphrase");
  }

  private List<byte[]> secretsAndShares() throws Exception {
    Custody custody = Governance.read(members.owner()).custody();
    List<Custody.Share> shares = new ArrayList<>();
    for (String name : List.of("alice", "bob", "carol", "dave")) {
      shares.add(
          custody.shareOf(
              Keyholder.open(folder.resolve(name), Keyholder.Role.MEMBER, same -> "dave's own")));
    }
    Secrets secrets = custody.open(shares);
    List<byte[]> all = new ArrayList<>(List.of(secrets.root()));
    Stream.of(secrets.signingKey(), secrets.serverCaKey(), secrets.clientCaKey())
        .forEach(key -> all.add(Arrays.copyOfRange(key, key.length - 32, key.length)));
    shares.forEach(share -> all.add(share.value()));
    return all;
  }

  /** In hex, and in base64 at each alignment, also within JSON that is in base64 itself. */
  private static List<String> formsOf(byte[] secret) {
    List<String> once = inBase64(secret);
    List<String> all = new ArrayList<>(once);
    once.forEach(form -> all.addAll(inBase64(form.getBytes(UTF_8))));
    all.add(HexFormat.of().formatHex(secret));
    return all;
  }

  private static List<String> inBase64(byte[] bytes) {
    return IntStream.range(0, 3)
        .mapToObj(
            skip -> Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, skip, skip + 21)))
        .toList();
  }

  @Test
  void theSearchForSecretsFindsThoseOfAFolderWithoutAPassphrase() throws Exception {
    members.run("", "init", "--no-passphrase").ok();
    try (OwnerFolder owner = OwnerFolder.open(members.owner())) {
      assertThat(Product.read(members.owner().resolve("secrets.json")))
          .containsAnyOf(formsOf(owner.secrets(null).root()).toArray(String[]::new));
    }
  }

  @Test
  void rehearseChangesNothingAndFailsForDataOfAnotherDeployment() throws Exception {
    Path stock = folder.resolve("stock");
    try (Stock server = new Stock(stock, Options.of());
        ZooKeeper zk = server.connect()) {
      zk.create("/kept", new byte[1], OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      stock = server.host(1).resolve("data");
    }
    members.found("init");
    Path data = folder.resolve("data");
    members.both("import", "--from", stock, "--to", data);
    Map<Path, String> before = contentOf(folder);
    assertThat(members.run("bob carol", "rehearse", "--from", data).ok())
        .contains("The shares of bob, carol open", "0 damaged", "can be recovered");
    assertThat(contentOf(folder)).isEqualTo(before);

    Path moved = folder.resolve("moved");
    Members heirs = members.on(folder.resolve("heir"));
    Object[] move = {"rekey", "--from", data, "--to", moved, "--to-owner", heirs.owner()};
    assertThat(assertNeedsTwo(move))
        .contains("+ permit: rekey; to a new deployment of the same members");
    members.run("bob", "release", Members.idIn(members.run("alice", move).failed())).ok();
    String id =
        members.run("alice", move).ok().replaceAll("(?s).*securekeeper.deployment=(\\w+).*", "$1");
    assertThat(members.run("", "charter", "show").ok()).doesNotContain("permit");

    assertThat(heirs.run("alice carol", "rehearse").failed())
        .contains("a deployment that carol does not know");
    assertThat(heirs.run("carol", "member", "join", "0".repeat(64)).failed())
        .contains("is not of that deployment");
    heirs.run("carol", "member", "join", id).ok();
    assertThat(heirs.run("alice carol", "rehearse", "--from", moved).ok())
        .contains("can be recovered");
    assertThat(heirs.run("alice carol", "rehearse", "--from", data).failed())
        .doesNotContain("can be recovered");
  }

  @Test
  void whatCannotBeAMemberOrAThresholdIsRefusedBeforeAnythingChanges() throws Exception {
    members.run("", "init", "--no-passphrase").ok();
    Map<Path, String> before = contentOf(members.owner());
    Path alice = folder.resolve("alice/member.pem");
    assertThat(members.run("", "share", "--threshold", 2, alice).failed())
        .contains("threshold must be from 1 to");
    assertThat(members.run("", "share", "--threshold", 2, alice, alice).failed())
        .contains("alice is named twice");
    assertThat(members.run("", "share", "--threshold", 1, folder.resolve("alice")).failed())
        .contains("is a folder");
    assertThat(
            members
                .run("", "share", "--threshold", 1, members.owner().resolve("server-ca.pem"))
                .failed())
        .contains("is not a certificate that 'member new'");
    assertThat(members.run("alice", "trust", "list").failed()).contains("has one owner");
    assertThat(
            Build.TODAY.runBriefly("member", "new", "аlice", "--out", folder.resolve("x")).failed())
        .contains("ASCII");
    assertThat(contentOf(members.owner())).isEqualTo(before);

    members.found("share");
    assertThat(members.run("alice", "member", "remove", "bob", "carol").failed())
        .contains("--threshold");
    assertThat(members.run("alice alice", "rotate").failed()).contains("alice is named twice");
  }
}
