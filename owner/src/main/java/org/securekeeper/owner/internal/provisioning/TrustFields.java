package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Set;
import org.securekeeper.owner.internal.pki.Anchor;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Sha256;

/** Writes the fields of a manifest that say which clients an entry enclave accepts. */
final class TrustFields {
  private TrustFields() {}

  static void addTo(Fields manifest, OwnerState state, Revocations revocations, Instant now)
      throws IOException, GeneralSecurityException {
    Anchors anchors = new Anchors(state);
    for (X509Certificate ca : anchors.inOrder(now)) {
      boolean sound = !anchors.isCutOff(ca);
      manifest.add(BundleField.CLIENT_CA, Anchor.of(ca, sound && Certificates.isCa(ca)));
      if (sound) { // a client may show this very certificate
        manifest.addOptional(BundleField.TRUSTED, Sha256.of(ca.getEncoded()));
      }
    }
    revocations.addTo(manifest);
    ClientPki pki = state.charter().pki();
    Set<Long> marks = pki.revoked();
    if (!marks.isEmpty() || pki.revokesCas()) { // an enclave that would ignore those refuses this
      manifest.add(BundleField.REVOKED_SERIALS, Listing.pack(marks));
    }
  }
}
