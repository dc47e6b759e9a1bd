package org.securekeeper.owner.internal.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * What goes with the client CAs.
 *
 * @param issuerKeys of CAs that were added after {@code init}, each {@linkplain Issuers wrapped}.
 *     The newest is last.
 * @param revokesCas whether a revoked key is a CA's. Release 1 would check only a client's own.
 */
public record ClientPki(List<byte[]> issuerKeys, List<CrlSource> crls, boolean revokesCas) {
  public static final ClientPki NONE = new ClientPki(List.of(), List.of(), false);

  /** Every entry enclave holds a mark for each, so this bounds what a connection costs. */
  private static final int REVOKED_MAX = 100_000;

  public ClientPki {
    issuerKeys = List.copyOf(issuerKeys);
    crls = List.copyOf(crls);
  }

  public List<Listing> listings() {
    return crls.stream().flatMap(source -> source.listings().stream()).toList();
  }

  /** The marks of all certificates that the CRLs revoke. */
  public Set<Long> revoked() {
    Set<Long> all = new HashSet<>();
    listings().forEach(listing -> all.addAll(listing.revoked()));
    return all;
  }

  public List<String> locations() {
    return crls.stream().map(CrlSource::location).toList();
  }

  /**
   * In place of any with the same location. Only the longest is refused for the limit, so that one
   * CA cannot keep out the news of another by filling its own CRL.
   */
  public ClientPki with(CrlSource source) throws BadInputException {
    List<CrlSource> all = new ArrayList<>(crls);
    int known = locations().indexOf(source.location());
    if (known < 0) {
      all.add(source);
    } else {
      all.set(known, source);
    }
    ClientPki next = new ClientPki(issuerKeys, all, revokesCas);
    if (next.revoked().size() > REVOKED_MAX
        && all.stream().allMatch(other -> other.size() <= source.size())) {
      throw new BadInputException(
          "With %s, the CRLs would revoke more than %,d certificates, which is the limit."
              .formatted(source.location(), REVOKED_MAX));
    }
    return next;
  }

  public ClientPki without(String location) throws BadInputException {
    if (!locations().contains(location)) {
      throw new BadInputException(location + " is not one of the CRLs " + locations() + ".");
    }
    var rest = crls.stream().filter(source -> !source.location().equals(location)).toList();
    return new ClientPki(issuerKeys, rest, revokesCas);
  }

  ClientPki withIssuerKey(byte[] wrapped) {
    return new ClientPki(
        Stream.concat(issuerKeys.stream(), Stream.of(wrapped)).toList(), crls, revokesCas);
  }

  ClientPki revokingCas() {
    return new ClientPki(issuerKeys, crls, true);
  }

  /** With what {@code other} has read at these locations, and no location of its own. */
  ClientPki reading(ClientPki other) {
    var known = other.crls.stream().filter(one -> locations().contains(one.location())).toList();
    return keeping(new ClientPki(List.of(), known, other.revokesCas));
  }

  /** With every key, CRL and revocation of both. */
  ClientPki keeping(ClientPki other) {
    List<byte[]> keys = new ArrayList<>(other.issuerKeys);
    keys.removeIf(key -> issuerKeys.stream().anyMatch(own -> Arrays.equals(own, key)));
    keys.addAll(issuerKeys);
    Map<String, CrlSource> sources = new LinkedHashMap<>();
    Stream.concat(crls.stream(), other.crls.stream())
        .forEach(source -> sources.merge(source.location(), source, CrlSource::joining));
    return new ClientPki(keys, List.copyOf(sources.values()), revokesCas || other.revokesCas);
  }
}
