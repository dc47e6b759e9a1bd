package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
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
   * @param expires in seconds since 1970
   */
  public record Client(String name, String keyHash, long expires, boolean revoked) {
    static Client of(String name, X509Certificate certificate)
        throws IOException, GeneralSecurityException {
      long expires = Certificates.expiry(certificate).getEpochSecond();
      return new Client(name, Sha256.hex(Certificates.key(certificate)), expires, false);
    }

    private Client asRevoked() {
      return new Client(name, keyHash, expires, true);
    }
  }

  public static final Clients NONE = new Clients(List.of());

  public Clients {
    all = List.copyOf(all);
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

  public boolean revokes(String keyHash) {
    return all.stream().anyMatch(client -> client.revoked() && client.keyHash().equals(keyHash));
  }

  int expiredAt(Instant now) {
    return (int) all.stream().filter(c -> c.expires() < now.getEpochSecond()).count();
  }

  Clients adding(Client client) {
    return new Clients(Stream.concat(all.stream(), Stream.of(client)).toList());
  }

  /** Has every key of both, and revokes those that either does. */
  Clients joining(List<Client> others) {
    Map<String, Client> byKey = new LinkedHashMap<>();
    Stream.concat(all.stream(), others.stream())
        .forEach(c -> byKey.merge(c.keyHash(), c, (a, b) -> b.revoked() ? a.asRevoked() : a));
    return new Clients(List.copyOf(byKey.values()));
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
    return (all.stream().anyMatch(sameKey) ? this : adding(client)).revoking(sameKey);
  }

  private Clients revoking(Predicate<Client> which) {
    return new Clients(all.stream().map(c -> which.test(c) ? c.asRevoked() : c).toList());
  }
}
