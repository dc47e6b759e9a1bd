package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DLSequence;
import org.bouncycastle.asn1.DLTaggedObject;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;

/**
 * A client CA as an enclave gets it: an unsigned certificate with only its name, its key, its dates
 * and whether it may issue. Stock ZooKeeper heeds nothing else in a trusted certificate, and the
 * rest is where old and unusual roots differ from what the enclave's parser takes.
 */
public final class Anchor {
  private static final int VALIDITY = 3;
  private static final int SUBJECT = 4;
  private static final int KEY = 5;

  private Anchor() {}

  /** In DER. The parts keep their bytes, because clients and CRLs are matched by those. */
  public static byte[] of(X509Certificate ca, boolean mayIssue)
      throws IOException, GeneralSecurityException {
    ASN1Sequence parts = ASN1Sequence.getInstance(ca.getTBSCertificate());
    int serial = parts.getObjectAt(0) instanceof ASN1TaggedObject ? 1 : 0;
    var algorithm = new AlgorithmIdentifier(X9ObjectIdentifiers.ecdsa_with_SHA256);
    var isCa = Extension.create(Extension.basicConstraints, true, new BasicConstraints(mayIssue));
    ASN1Encodable[] content = {
      new DLTaggedObject(0, new ASN1Integer(2)), // version 3
      new ASN1Integer(1),
      algorithm,
      new X500Name("CN=owner"),
      parts.getObjectAt(serial + VALIDITY),
      parts.getObjectAt(serial + SUBJECT),
      parts.getObjectAt(serial + KEY),
      new DLTaggedObject(3, new Extensions(isCa))
    };
    ASN1Encodable[] whole = {new DLSequence(content), algorithm, new DERBitString(new byte[1])};
    return new DLSequence(whole).getEncoded(ASN1Encoding.DL);
  }

  /** Refuses a CA that an enclave could not load, or would never accept a client from. */
  public static void requireUsable(X509Certificate ca)
      throws IOException, GeneralSecurityException {
    String whose = "The CA " + Certificates.name(ca);
    Certificates.requireSupported(ca.getPublicKey(), whose);
    Certificates.requireReadable(of(ca, true), whose);
  }
}
