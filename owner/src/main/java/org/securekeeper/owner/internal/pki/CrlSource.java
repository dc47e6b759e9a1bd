package org.securekeeper.owner.internal.pki;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.Format;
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
   * refused, and one that has dropped out stays in force.
   */
  public CrlSource refreshed(List<X509Certificate> clientCas)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> signers = new ArrayList<>(clientCas);
    signers.addAll(Certificates.decode(issuers));
    List<Listing> all = CrlFile.read(location, signers);
    for (Listing read : all) {
      if (listings.stream()
          .anyMatch(known -> known.isEditionOf(read) && known.issued() > read.issued())) {
        throw new BadInputException(
            "%s has a CRL of %s from %s, which is older than the one that it had before."
                .formatted(location, read.issuer(), Instant.ofEpochSecond(read.issued())));
      }
    }
    return new CrlSource(location, issuers, Listing.newest(listings, all));
  }

  /** With whatever another copy of the folder has read there later. */
  public CrlSource joining(CrlSource other) {
    return new CrlSource(location, issuers, Listing.newest(listings, other.listings));
  }

  public int size() {
    return listings.stream().mapToInt(one -> one.marks().length / Format.SERIAL_MARK_SIZE).sum();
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
