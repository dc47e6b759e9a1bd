package org.securekeeper.owner.internal.pki;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.security.cert.CRLException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509CRLEntry;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Reads CRLs in DER or PEM, and checks that a known CA has signed each. */
final class CrlFile {
  private static final String SCOPE = Extension.issuingDistributionPoint.getId();
  private static final int CRL_SIGN = 6;

  private CrlFile() {}

  static List<Listing> read(String location, List<X509Certificate> cas)
      throws IOException, GeneralSecurityException {
    List<Listing> listings = new ArrayList<>();
    for (CRL parsed : parse(location)) {
      X509CRL crl = (X509CRL) parsed;
      X509Certificate ca = signer(crl, cas, location);
      requireComplete(crl, location);
      listings.add(listing(ca, crl));
    }
    return Listing.newest(List.of(), listings);
  }

  /** Anyone may have sent these bytes, and the JDK's parser recurses as deep as they nest. */
  private static Collection<? extends CRL> parse(String location)
      throws IOException, GeneralSecurityException {
    var der = new ByteArrayInputStream(PemBlocks.der(Download.of(location), location, "X509 CRL"));
    try {
      var crls = CertificateFactory.getInstance("X.509").generateCRLs(der);
      if (crls.isEmpty()) {
        throw new BadInputException(location + " holds no CRL.");
      }
      return crls;
    } catch (CRLException | RuntimeException | StackOverflowError e) {
      throw new BadInputException(location + " holds no CRL in PEM or DER, or a damaged one.", e);
    }
  }

  /** A delta CRL lists only changes, and an indirect one speaks for other CAs. */
  private static void requireComplete(X509CRL crl, String location) throws BadInputException {
    Set<String> critical =
        new HashSet<>(Objects.requireNonNullElse(crl.getCriticalExtensionOIDs(), Set.of()));
    critical.remove(SCOPE);
    if (!critical.isEmpty()
        || crl.getExtensionValue(Extension.deltaCRLIndicator.getId()) != null
        || (crl.getExtensionValue(SCOPE) != null
            && IssuingDistributionPoint.getInstance(scope(crl)).isIndirectCRL())) {
      throw new BadInputException(
          location
              + " has a delta CRL, an indirect one, or one with an unknown critical extension. Name the CA's complete CRL.");
    }
  }

  private static X509Certificate signer(X509CRL crl, List<X509Certificate> cas, String location)
      throws BadInputException {
    for (X509Certificate ca : cas) {
      if (ca.getSubjectX500Principal().equals(crl.getIssuerX500Principal())
          && (ca.getKeyUsage() == null || ca.getKeyUsage()[CRL_SIGN])
          && isSignedBy(crl, ca)) {
        return ca;
      }
    }
    throw new BadInputException(
        "%s has a CRL in the name of %s, and no known CA that may sign CRLs has signed it. For an intermediate CA, give its certificate with 'crl add --issuer'."
            .formatted(location, crl.getIssuerX500Principal().getName()));
  }

  private static boolean isSignedBy(X509CRL crl, X509Certificate ca) {
    try {
      crl.verify(ca.getPublicKey());
      return true;
    } catch (GeneralSecurityException another) {
      return false;
    }
  }

  private static Listing listing(X509Certificate ca, X509CRL crl)
      throws IOException, GeneralSecurityException {
    byte[] key = Certificates.key(ca);
    Set<Long> marks = new HashSet<>();
    Set<? extends X509CRLEntry> entries = crl.getRevokedCertificates();
    if (entries != null) {
      entries.forEach(entry -> marks.add(Listing.mark(key, entry.getSerialNumber())));
    }
    return new Listing(
        Certificates.name(ca),
        key,
        crl.getExtensionValue(SCOPE) == null ? new byte[0] : scope(crl),
        seconds(crl.getThisUpdate()),
        seconds(crl.getNextUpdate()),
        Listing.pack(marks));
  }

  private static byte[] scope(X509CRL crl) {
    return ASN1OctetString.getInstance(crl.getExtensionValue(SCOPE)).getOctets();
  }

  private static long seconds(@Nullable Date date) {
    return date == null ? 0 : date.toInstant().getEpochSecond();
  }
}
