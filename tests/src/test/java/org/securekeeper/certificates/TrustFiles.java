package org.securekeeper.certificates;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16;

import java.io.ByteArrayOutputStream;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import org.securekeeper.kit.Pki;
import org.securekeeper.owner.Pem;

/** The forms in which companies keep their CAs. */
enum TrustFiles {
  PEM,
  PEM_FROM_WINDOWS,
  PEM_WITH_NOTES,
  PKCS7,
  PKCS7_IN_PEM,
  JKS;

  byte[] encode(List<X509Certificate> cas) throws Exception {
    String pem = new Pki(null, cas).certificatesPem();
    byte[] pkcs7 =
        CertificateFactory.getInstance("X.509").generateCertPath(cas).getEncoded("PKCS7");
    ByteArrayOutputStream store = new ByteArrayOutputStream();
    Caller.storeOf(cas).store(store, new char[0]);
    return switch (this) {
      case PEM -> pem.getBytes(US_ASCII);
      case PEM_FROM_WINDOWS -> pem.replace("\n", "\r\n").getBytes(UTF_16);
      case PEM_WITH_NOTES ->
          pem.replace("-----BEGIN", "# A CA\nsubject=x\n\n-----BEGIN").getBytes(US_ASCII);
      case PKCS7 -> pkcs7;
      case PKCS7_IN_PEM -> Pem.encode("PKCS7", pkcs7);
      case JKS -> store.toByteArray();
    };
  }
}
