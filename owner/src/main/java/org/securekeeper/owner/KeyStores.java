package org.securekeeper.owner;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.cms.ContentInfo;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Reads a PKCS12 or JKS store, or DER, into the objects that PEM gives. */
final class KeyStores {
  private static final String VARIABLE = "SECUREKEEPER_STORE_PASSWORD";

  private KeyStores() {}

  static List<Object> items(Path file) throws IOException, GeneralSecurityException {
    char[] password = Objects.requireNonNullElse(System.getenv(VARIABLE), "").toCharArray();
    try {
      return items(KeyStore.getInstance(file.toFile(), password), password);
    } catch (KeyStoreException notAStore) {
      return List.of(certificate(file));
    } catch (IOException | UnrecoverableKeyException e) {
      throw new BadInputException(
          file + " is a key store that does not open. Put its password in " + VARIABLE + ".", e);
    }
  }

  /** Or several, in PKCS7. */
  private static Object certificate(Path file) throws IOException {
    try {
      ASN1Sequence der = ASN1Sequence.getInstance(Files.readAllBytes(file));
      return der.size() > 0 && der.getObjectAt(0) instanceof ASN1ObjectIdentifier
          ? ContentInfo.getInstance(der)
          : new X509CertificateHolder(der.getEncoded());
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException(
          file + " is neither PEM, a certificate in DER, PKCS7, PKCS12 nor JKS.", e);
    }
  }

  private static List<Object> items(KeyStore store, char[] password)
      throws IOException, GeneralSecurityException {
    List<Object> items = new ArrayList<>();
    for (String alias : Collections.list(store.aliases())) {
      Certificate certificate = store.getCertificate(alias);
      if (certificate != null) {
        items.add(new X509CertificateHolder(certificate.getEncoded()));
      }
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        items.add(PrivateKeyInfo.getInstance(store.getKey(alias, password).getEncoded()));
      }
    }
    return items;
  }
}
