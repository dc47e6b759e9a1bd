package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * A file or URL with CRLs, and what it said when it was last read.
 *
 * @param issuers in DER: CAs that may sign them, besides the client CAs
 */
public record CrlSource(String location, List<byte[]> issuers, List<Listing> listings) {
  public CrlSource {
    issuers = List.copyOf(issuers);
    listings = List.copyOf(listings);
  }

  /**
   * Reads it again. A CRL often comes over plain HTTP, so one that is older than the last is
   * refused, and a CA that has dropped out keeps its last one.
   */
  public CrlSource refreshed(List<X509Certificate> clientCas)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> signers = new ArrayList<>(clientCas);
    signers.addAll(Certificates.decode(issuers));
    List<Listing> all = new ArrayList<>(CrlFile.read(location, signers));
    for (Listing known : listings) {
      Listing read = all.stream().filter(known::isOfSameCa).findAny().orElse(null);
      if (read == null) {
        all.add(known);
      } else if (read.issued() < known.issued()) {
        throw new BadInputException(
            "%s has a CRL of %s from %s, which is older than the one that it had before."
                .formatted(location, read.issuer(), Instant.ofEpochSecond(read.issued())));
      }
    }
    return new CrlSource(location, issuers, all);
  }

  /** A sentence for each CRL whose CA should have issued a newer one by {@code now}. */
  public List<String> overdue(Instant now) {
    return listings.stream()
        .filter(listing -> listing.due() != 0 && listing.due() < now.getEpochSecond())
        .map(
            listing ->
                "The CRL of %s in %s was due to be replaced on %s."
                    .formatted(listing.issuer(), location, Instant.ofEpochSecond(listing.due())))
        .toList();
  }
}
