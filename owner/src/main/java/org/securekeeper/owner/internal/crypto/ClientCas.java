package org.securekeeper.owner.internal.crypto;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.securekeeper.owner.internal.pki.Identity;

/** Questions about a client CA that the owner brings. */
public final class ClientCas {
  private ClientCas() {}

  /** A host that has a certificate from such a CA could use it as a client, and read everything. */
  public static boolean mayCertifyHosts(X509Certificate ca) throws GeneralSecurityException {
    List<String> usages = ca.getExtendedKeyUsage();
    return usages == null
        || usages.contains(KeyPurposeId.id_kp_serverAuth.getId())
        || usages.contains(KeyPurposeId.anyExtendedKeyUsage.getId());
  }

  public static boolean isKeyOf(X509Certificate ca, PrivateKey key) throws IOException {
    try {
      new Authority(ca, key)
          .certifyClient(Identity.of("probe"), ca.getPublicKey(), Duration.ZERO)
          .verify(ca.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }
}
