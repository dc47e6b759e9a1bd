package org.securekeeper.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Build.TODAY;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.securekeeper.kit.Calls;
import org.securekeeper.kit.Crls;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Options;
import org.securekeeper.kit.Pki;

/** A release takes the CAs that today's owner adds, and refuses what it could not enforce. */
@ForEachRelease
class PkiCheck {
  @Parameter Release release;

  @Test
  void aCrlIsRefusedAndNeverIgnored(@TempDir Path folder) throws Exception {
    try (Ensemble old = new Ensemble(folder, 1, Options.of(), release.build())) {
      Pki root = Pki.root("CN=company", Pki.Terms.CA);
      Pki client = root.issue("CN=client", Pki.Terms.CLIENT);
      old.asOwner(
              TODAY, "client-ca", "add", root.writeTo(folder.resolve("root")).resolve("cert.pem"))
          .ok();
      old.asOwner(TODAY, "provision").ok();
      new Calls(old, folder).assertAccepted(client);
      old.asOwner("client", "list").ok();

      Path crl = Files.write(folder.resolve("root.crl"), Crls.of(root, 1).revoking(client).der());
      old.asOwner(TODAY, "crl", "add", crl).ok();
      assertThat(old.asOwner(TODAY, "provision").failed()).contains("needs a newer enclave");
      assertThat(old.asOwner("provision").failed()).contains("needs a newer release");

      old.asOwner(TODAY, "crl", "remove", crl).ok();
      old.asOwner("provision").ok();
    }
  }
}
