package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The clients' keys that the owner has issued or revoked. A revocation is never taken back. */
public record Clients(List<Client> all) {
  /**
   * One key of a client.
   *
   * @param keyHash the SHA-256 of its SubjectPublicKeyInfo, in hex
   * @param expires in seconds since 1970; 0 if the folder has only the hash, from a replica
   */
  public record Client(String name, String keyHash, long expires, boolean revoked) {
    static Client of(String name, X509Certificate certificate)
        throws IOException, GeneralSecurityException {
      long expires = Certificates.expiry(certificate).getEpochSecond();
      return new Client(name, Sha256.hex(Certificates.key(certificate)), expires, false);
    }

    private boolean hasCertificate() {
      return expires != 0;
    }

    private Client asRevoked() {
      return new Client(name, keyHash, expires, true);
    }
  }

  public static final Clients NONE = new Clients(List.of());

  public Clients {
    all = List.copyOf(all);
  }

  public List<Client> revoked() {
    return all.stream().filter(Client::revoked).toList();
  }

  /** The hash of each revoked key, once. */
  public List<byte[]> revokedKeys() {
    return all.stream()
        .filter(Client::revoked)
        .map(Client::keyHash)
        .distinct()
        .map(HexFormat.of()::parseHex)
        .toList();
  }

  /** When the last known certificate of each key expires, by the key's hash in hex. */
  public Map<String, Long> lastExpiries() {
    return all.stream()
        .filter(Client::hasCertificate)
        .collect(Collectors.toMap(Client::keyHash, Client::expires, Math::max));
  }

  public boolean revokes(String keyHash) {
    return all.stream().anyMatch(client -> client.revoked() && client.keyHash().equals(keyHash));
  }

  int expiredAt(Instant now) {
    return (int) all.stream().filter(c -> c.expires() < now.getEpochSecond()).count();
  }

  Clients adding(Client client) {
    return new Clients(Stream.concat(all.stream(), Stream.of(client)).toList());
  }

  /**
   * Has every certificate of both, since the last to expire says when a revocation lapses. It
   * revokes the keys that either does. A bare hash gives way to a certificate of its key.
   */
  public Clients joining(List<Client> others) {
    List<Client> both = Stream.concat(all.stream(), others.stream()).toList();
    Set<String> revoked = keysOf(both, Client::revoked);
    Set<String> certified = keysOf(both, Client::hasCertificate);
    return new Clients(
        both.stream()
            .filter(c -> c.hasCertificate() || !certified.contains(c.keyHash()))
            .map(c -> revoked.contains(c.keyHash()) ? c.asRevoked() : c)
            .distinct()
            .toList());
  }

  private static Set<String> keysOf(List<Client> clients, Predicate<Client> which) {
    return clients.stream().filter(which).map(Client::keyHash).collect(Collectors.toSet());
  }

  /** Revokes every key that was issued under {@code name}. */
  Clients revoking(String name) throws BadInputException {
    if (all.stream().noneMatch(client -> client.name().equals(name))) {
      throw new BadInputException(
          "There is no client " + name + ". For a certificate of your own CA, use --cert FILE.");
    }
    return revoking(client -> client.name().equals(name));
  }

  /** Revokes the key of {@code client}, which another CA may have certified. */
  Clients revoking(Client client) {
    Predicate<Client> sameKey = other -> other.keyHash().equals(client.keyHash());
    boolean outlasts = all.stream().filter(sameKey).allMatch(c -> c.expires() < client.expires());
    return (outlasts ? adding(client) : this).revoking(sameKey);
  }

  private Clients revoking(Predicate<Client> which) {
    return new Clients(all.stream().map(c -> which.test(c) ? c.asRevoked() : c).toList());
  }
}
