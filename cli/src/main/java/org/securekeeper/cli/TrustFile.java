package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import org.bouncycastle.asn1.x509.Extension;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.ClientCas;
import org.securekeeper.owner.internal.pki.Anchor;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Client CAs that the owner brings, checked before any enclave comes to depend on them.
 *
 * @param key of the first of them, if it was given
 */
record TrustFile(List<X509Certificate> cas, @Nullable PrivateKey key) {
  /** Prints what the owner should know of each. Without a {@code file}, there are none. */
  static TrustFile read(@Nullable Path file, @Nullable Path keyFile)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> cas =
        new ArrayList<>(new LinkedHashSet<>(file == null ? List.of() : Pem.certificates(file)));
    Anchors.requireFew(cas);
    for (X509Certificate ca : cas) {
      Anchor.requireUsable(ca);
    }
    if (!cas.isEmpty() && cas.stream().allMatch(TrustFile::hasExpired)) {
      throw new BadInputException(
          "The CA %s has expired, and %s has none that has not."
              .formatted(Certificates.name(cas.get(0)), file));
    }
    PrivateKey key = keyFile == null ? null : Pem.privateKey(keyFile);
    if (key != null) {
      Collections.swap(cas, 0, indexOfOwner(cas, key, keyFile));
    }
    for (X509Certificate ca : cas) {
      explain(ca);
    }
    return new TrustFile(cas, key);
  }

  private static boolean hasExpired(X509Certificate ca) {
    return Certificates.expiry(ca).isBefore(Instant.now());
  }

  private static void explain(X509Certificate ca) throws GeneralSecurityException {
    String name = Certificates.name(ca);
    if (hasExpired(ca)) {
      Warnings.print("the CA " + name + " has expired, and so lets no client in.");
    } else if (!Certificates.isCa(ca)) {
      Warnings.print(
          name + " is not the certificate of a CA. It lets in only the client that has it.");
    } else if (ClientCas.mayCertifyHosts(ca)) {
      Warnings.print(
          "the CA %s can also certify hosts. A host with a certificate from it can connect as a client and read everything."
              .formatted(name));
    }
    if (ca.getExtensionValue(Extension.nameConstraints.getId()) != null) {
      Warnings.print(
          "the name constraints of %s have no effect, since it is trusted itself. Stock ZooKeeper ignores them too."
              .formatted(name));
    }
  }

  private static int indexOfOwner(List<X509Certificate> cas, PrivateKey key, @Nullable Path keyFile)
      throws IOException {
    for (int i = 0; i < cas.size(); i++) {
      X509Certificate ca = cas.get(i);
      if (Certificates.isCa(ca) && !hasExpired(ca) && ClientCas.isKeyOf(ca, key)) {
        return i;
      }
    }
    throw new BadInputException(
        keyFile + " is not the key of a CA given with it, or that CA has expired.");
  }
}
