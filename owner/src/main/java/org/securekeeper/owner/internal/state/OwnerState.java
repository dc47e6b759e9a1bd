package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * All that the owner has decided and delivered. It holds no key in clear, and never changes: each
 * step gives the next state, which counts once it is {@linkplain StateStore#save saved}.
 *
 * <p>Each part has its own rules. Here are those that tie the parts together, the main one being
 * that whatever may take a right away also starts a rotation. A host can keep an enclave on the old
 * bundle, so later writes need a key that the old bundle lacks.
 */
public record OwnerState(
    Charter charter, ServerCa serverCa, KeyRing keys, Clients clients, Replicas replicas) {
  /** The deployment's id. */
  public byte[] deployment() {
    return charter.deployment();
  }

  /** Whose the data is that was written under {@code keySet}. */
  public Ownership ownership(int keySet) {
    return new Ownership(HexFormat.of().formatHex(deployment()), keySet);
  }

  public OwnerState approving(Collection<String> measurements) {
    return with(charter.approving(measurements));
  }

  /** Enclaves with these measurements get no further bundle, and keep the keys that they have. */
  public OwnerState withdrawing(Collection<String> measurements) throws BadInputException {
    return with(charter.withdrawing(measurements));
  }

  public OwnerState withSetting(Setting setting, String value) throws BadInputException {
    return with(charter.with(setting, value)).with(replicas.outdated());
  }

  /** {@code text} is null for no policy. The caller has checked that it compiles. */
  public OwnerState withPolicy(@Nullable String text) {
    return Objects.equals(charter.policy(), text)
        ? this
        : with(charter.withPolicy(text)).withNewKey();
  }

  public OwnerState withClient(String name, X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    return with(clients.adding(Clients.Client.of(name, certificate)));
  }

  /** Revokes every key that was issued under {@code name}. */
  public OwnerState revoking(String name) throws BadInputException {
    return withRevocations(clients.revoking(name));
  }

  public OwnerState revoking(X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    String name = certificate.getSubjectX500Principal().getName();
    return withRevocations(clients.revoking(Clients.Client.of(name, certificate)));
  }

  private OwnerState withRevocations(Clients next) {
    return next.equals(clients) ? this : with(next).withNewKey();
  }

  /** The first phase of a rotation, even if one is under way. */
  public OwnerState withNewKey() {
    return with(keys.withNewKey());
  }

  /** The addresses of the replicas that a rotation waits for. */
  public List<String> lagging() {
    return replicas.lacking(keys.newestKey());
  }

  /** Whether a rotation is under way, and every replica has learnt its key. */
  public boolean canSwitchWrites() {
    return keys.isRotating() && lagging().isEmpty();
  }

  /** The second phase of a rotation. */
  public OwnerState switchingWrites() {
    if (!canSwitchWrites()) {
      throw new IllegalStateException("there is no new key that every replica can read");
    }
    return with(keys.writingWithNewest());
  }

  /** Every storage key is new, and those before are retired. The data must be rewritten. */
  public OwnerState withNewKeySet() {
    return with(keys.withNewSet());
  }

  /**
   * A new key set, and what goes with it. Leaving an insecure platform also replaces the server CA,
   * because the hosts there know their TLS keys.
   */
  public OwnerState rekeyed(Secrets secrets, boolean toHardware, boolean newServerCa)
      throws IOException, GeneralSecurityException {
    boolean replace = newServerCa || (toHardware && charter.insecurePlatform());
    return new OwnerState(
            toHardware ? charter.forHardwareOnly() : charter,
            replace ? ServerCa.later(deployment(), secrets) : serverCa,
            keys,
            clients,
            replicas)
        .withNewKeySet();
  }

  /** Adds those of {@code addresses} that are new, and gives all of them further {@code names}. */
  public OwnerState admitting(Collection<String> addresses, Collection<String> names)
      throws IOException {
    return with(replicas.admitting(addresses, names));
  }

  /** No rotation waits for that replica any more. */
  public OwnerState forgetting(String address) throws IOException {
    return with(replicas.forgetting(address));
  }

  /** Save it before a bundle with that serial leaves, so that no serial is used twice. */
  public OwnerState withNextSerial() {
    return with(replicas.withNextSerial());
  }

  /** The replica that the state knows as {@code address} has said that a bundle is in force. */
  public OwnerState confirming(String address, Replicas.Replica confirmed) {
    return with(replicas.with(address, confirmed));
  }

  private OwnerState with(Charter next) {
    return new OwnerState(next, serverCa, keys, clients, replicas);
  }

  private OwnerState with(KeyRing next) {
    return new OwnerState(charter, serverCa, next, clients, replicas.outdated());
  }

  private OwnerState with(Clients next) {
    return new OwnerState(charter, serverCa, keys, next, replicas);
  }

  private OwnerState with(Replicas next) {
    return new OwnerState(charter, serverCa, keys, clients, next);
  }
}
