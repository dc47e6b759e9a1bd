package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.ServerChain;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Puts the server CA under a company's root, and watches that clients of that root can connect. */
public record CompanyRoot(OwnerState state, Secrets secrets) {
  private static final Duration NOTICE = Duration.ofDays(30);

  public Authority serverCa() throws GeneralSecurityException {
    return state.serverCa().open(state.deployment(), secrets);
  }

  /**
   * The state in which replicas serve {@code chain}.
   *
   * @param mayRename whether the server CA may take the name and key identifier that the company
   *     has given it, which shuts out the clients that trust it as it was
   */
  public OwnerState adopting(ServerChain chain, boolean mayRename, Instant now)
      throws IOException, GeneralSecurityException {
    chain.requireServable();
    X509Certificate signed = chain.certificates().get(0);
    ServerCa own = state.serverCa();
    if (!serverCa().isKnownAs(signed)) {
      if (!mayRename) {
        throw new BadInputException(
            "The signed certificate differs from server-ca.pem in the bytes of its subject or in its key identifier, so clients that trust server-ca.pem would need a new copy. To go on, pass --rename.");
      }
      own = ServerCa.of(serverCa().knownAs(signed), state.deployment(), secrets);
    }
    OwnerState next = state.withServerCa(own.withChain(Certificates.encode(chain.certificates())));
    List<String> refusals = new CompanyRoot(next, secrets).refusals(chain, now);
    if (!refusals.isEmpty()) {
      throw new BadInputException(refusals.get(0));
    }
    return next.neverTrusting(
        signed); // or it could certify clients, if they are under that root too
  }

  /** A sentence for each thing about the chain that the owner should see to. */
  public List<String> warnings(Instant now) throws IOException, GeneralSecurityException {
    ServerChain chain = state.serverCa().signed().orElse(null);
    if (chain == null) {
      return List.of();
    }
    return chain.expiry().isBefore(now.plus(NOTICE))
        ? List.of(
            "The server CA's chain is valid until %s. Renew it with 'server-ca request' and 'server-ca import'."
                .formatted(chain.expiry()))
        : refusals(chain, now);
  }

  private List<String> refusals(ServerChain chain, Instant now)
      throws IOException, GeneralSecurityException {
    List<Set<String>> servers = new ArrayList<>(List.of(Set.of()));
    for (var replica : state.replicas().byAddress().entrySet()) {
      servers.add(replica.getValue().namesAt(Address.parse(replica.getKey())));
    }
    List<String> refusals = new ArrayList<>();
    for (Set<String> names : servers) {
      X509Certificate probe =
          serverCa().certifyEnclave(Crypto.newP256().getPublic(), names, new byte[0], now, NOTICE);
      chain
          .problemWith(probe, now)
          .map(
              why ->
                  "Clients that trust %s would refuse %s: %s."
                      .formatted(
                          Certificates.name(chain.top()),
                          names.isEmpty() ? "every replica" : "the replica named " + names,
                          why))
          .ifPresent(refusals::add);
    }
    return refusals;
  }
}
