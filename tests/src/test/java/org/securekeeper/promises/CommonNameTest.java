package org.securekeeper.promises;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.promises.Subject.asOwner;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataRequest;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.kit.Credentials;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Pki;
import org.securekeeper.kit.RawClient;

/** A policy's names are text, whichever of ASN.1's strings a certificate spells them in. */
class CommonNameTest {
  private static final String BMP_STRING = "1e";
  private static final String UNIVERSAL_STRING = "1c";

  @TempDir Path folder;

  @Regression("[bytes that spell it]")
  void aNameHasTheRightsOfItsTextAndNotOfItsBytes() throws Exception {
    Pki ca = Pki.root("CN=company", Pki.Terms.CA);
    Path files = ca.writeTo(folder.resolve("ca"));
    Path owner = folder.resolve("owner");
    asOwner(
            owner,
            "init",
            "--no-passphrase",
            "--insecure-platform",
            "--client-ca",
            files.resolve("cert.pem"),
            "--client-ca-key",
            files.resolve("key.pem"))
        .ok();
    asOwner(
            owner,
            "policy",
            "set",
            Files.writeString(folder.resolve("policy"), "/** all: cn(\"operator\")\n"))
        .ok();
    try (Ensemble ours = Subject.ensemble(folder, 1)) {
      assertThat(read(ours, ca, BMP_STRING, "US-ASCII"))
          .as("bytes that spell it")
          .isEqualTo(Code.NOAUTH);
      assertThat(read(ours, ca, BMP_STRING, "UTF-16BE")).isEqualTo(Code.OK);
      assertThat(read(ours, ca, UNIVERSAL_STRING, "UTF-32BE")).isEqualTo(Code.OK);
    }
  }

  private Code read(Ensemble ours, Pki ca, String tag, String charset) throws Exception {
    byte[] name = "operator".getBytes(charset);
    String subject = "CN=#%s%02x%s".formatted(tag, name.length, HexFormat.of().formatHex(name));
    Credentials client =
        ca.issue(subject, Pki.Terms.CLIENT)
            .credentials(folder.resolve(charset), ours.owner().resolve("server-ca.pem"));
    try (RawClient raw = new RawClient(client.sslContext(true), ours.port())) {
      raw.connect(0, new byte[16]);
      return Code.get(raw.call(OpCode.getData, new GetDataRequest("/", false)));
    }
  }
}
