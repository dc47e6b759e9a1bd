package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The client CAs of a state, and the steps that change them. */
public record Anchors(OwnerState state) {
  /** Each handshake reads them all. */
  private static final int COUNT_MAX = 256;

  public List<X509Certificate> all() throws GeneralSecurityException {
    return Certificates.decode(state.charter().clientCas());
  }

  /** The valid ones first, and the last to expire, since release 1 uses the first that fits. */
  public List<X509Certificate> inOrder(Instant now) throws GeneralSecurityException {
    return all().stream()
        .sorted(
            Comparator.comparing((X509Certificate ca) -> Certificates.isValidAt(ca, now))
                .thenComparing(Certificates::expiry)
                .reversed())
        .toList();
  }

  /** Those that let a client in {@code now}. */
  public List<X509Certificate> usable(Instant now) throws IOException, GeneralSecurityException {
    List<X509Certificate> usable = new ArrayList<>();
    for (X509Certificate ca : inOrder(now)) {
      if (Certificates.isValidAt(ca, now) && !isRevoked(ca)) {
        usable.add(ca);
      }
    }
    return usable;
  }

  public boolean isRevoked(X509Certificate ca) throws IOException, GeneralSecurityException {
    return hasRevokedKey(ca) || isCutOff(ca);
  }

  private boolean hasRevokedKey(X509Certificate ca) throws IOException, GeneralSecurityException {
    return state.clients().revokes(Sha256.hex(Certificates.key(ca)));
  }

  /**
   * Whether it is on a CRL, or below a revoked CA that the folder knows. An enclave cannot tell,
   * because it looks no further up than the first CA that it trusts.
   */
  public boolean isCutOff(X509Certificate ca) throws IOException, GeneralSecurityException {
    List<X509Certificate> known = all();
    for (CrlSource source : state.charter().pki().crls()) {
      known.addAll(Certificates.decode(source.issuers()));
    }
    List<X509Certificate> upwards = new ArrayList<>(List.of(ca));
    for (int i = 0; i < upwards.size(); i++) {
      X509Certificate below = upwards.get(i);
      if (isOnCrl(below) || (i > 0 && hasRevokedKey(below))) {
        return true;
      }
      known.stream()
          .filter(above -> !upwards.contains(above) && Certificates.hasCertified(above, below))
          .forEach(upwards::add);
    }
    return false;
  }

  private boolean isOnCrl(X509Certificate ca) {
    return state.charter().pki().listings().stream()
        .filter(listing -> new X500Principal(listing.issuer()).equals(ca.getIssuerX500Principal()))
        .anyMatch(
            listing ->
                listing
                    .revoked()
                    .contains(Listing.mark(listing.issuerKey(), ca.getSerialNumber())));
  }

  public OwnerState adding(List<X509Certificate> cas) throws IOException, GeneralSecurityException {
    List<X509Certificate> all = all();
    cas.stream().distinct().filter(ca -> !all.contains(ca)).toList().forEach(all::add);
    requireFew(all);
    return state.withClientCas(Certificates.encode(all));
  }

  public static void requireFew(List<X509Certificate> cas) throws BadInputException {
    if (cas.size() > COUNT_MAX) {
      throw new BadInputException(
          "That makes %,d client CAs, and the limit is %d.".formatted(cas.size(), COUNT_MAX));
    }
  }

  /** It takes rights away, and so starts a rotation. */
  public OwnerState removing(List<X509Certificate> cas, Instant now)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> rest = all();
    for (X509Certificate ca : cas) {
      if (!all().contains(ca)) {
        throw new BadInputException(Certificates.name(ca) + " is not one of the client CAs.");
      }
      rest.removeIf(ca::equals);
    }
    return leavingOne(state.withClientCas(Certificates.encode(rest)).withNewKey(), now);
  }

  /** Shuts out every client below that CA's key, whichever CA has certified the key. */
  public OwnerState revoking(X509Certificate ca, Instant now)
      throws IOException, GeneralSecurityException {
    OwnerState next = state.revoking(ca).withPki(state.charter().pki().revokingCas());
    for (X509Certificate trusted : all()) {
      if (Certificates.hasCertified(ca, trusted)) {
        next = next.neverTrusting(trusted);
      }
    }
    return leavingOne(next, now);
  }

  private static OwnerState leavingOne(OwnerState next, Instant now)
      throws IOException, GeneralSecurityException {
    if (new Anchors(next).usable(now).isEmpty()) {
      throw new BadInputException("No valid client CA would be left. Add the next one first.");
    }
    return next;
  }
}
