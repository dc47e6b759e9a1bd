package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.owner.Address;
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
    Charter charter,
    ServerCa serverCa,
    KeyRing keys,
    Clients clients,
    Replicas replicas,
    Journal journal,
    Witnessing witnessing) {
  /** Of a new deployment whose certificates are renewed unattended. */
  private static final String WATCHED_CERTIFICATE_DAYS = "7";

  /**
   * A new key set skips so many payload keys. A key service may have used those ids already, in
   * rotations that this copy of a shared folder has not heard of.
   */
  private static final int KEYS_OF_OTHER_COPIES = 64;

  /** With no journal, and not verified. */
  public OwnerState(
      Charter charter, ServerCa serverCa, KeyRing keys, Clients clients, Replicas replicas) {
    this(charter, serverCa, keys, clients, replicas, Journal.NONE, Witnessing.NONE);
  }

  /** The deployment's id. */
  public byte[] deployment() {
    return charter.deployment();
  }

  /** Whether members own the deployment together. */
  public boolean isShared() {
    return journal.charter().number() > 0;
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

  /** Revokes a key and starts no rotation: it has let nobody in, or the caller starts one. */
  OwnerState neverTrusting(X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    return with(revoking(certificate).clients).with(replicas.outdated());
  }

  OwnerState withClientCas(List<byte[]> cas) {
    return with(charter.trusting(cas, charter.pki())).with(replicas.outdated());
  }

  /** The replicas need not hear of a CRL that says nothing new. */
  public OwnerState withPki(ClientPki next) {
    OwnerState changed = with(charter.trusting(charter.clientCas(), next));
    Set<Long> before = charter.pki().revoked();
    Set<Long> after = next.revoked();
    if (!before.containsAll(after)) {
      return changed.withNewKey();
    }
    return before.equals(after) ? changed : changed.with(replicas.outdated());
  }

  public OwnerState withServerCa(ServerCa next) {
    return new OwnerState(charter, next, keys, clients, replicas.outdated(), journal, witnessing);
  }

  /** The replicas need a new bundle if the term has changed. */
  public OwnerState withWitnessing(Witnessing next) {
    Replicas told = next.term() == witnessing.term() ? replicas : replicas.outdated();
    return new OwnerState(charter, serverCa, keys, clients, told, journal, next);
  }

  /** The seal of the tree that the present era started from. The deployment must be verified. */
  public Seal era() {
    return witnessing
        .eraOf(keys.keySet())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The newest keys have no era. Run 'securekeeper era'."))
        .seal();
  }

  /** Whether a right may have been taken away that the witnesses do not enforce yet. */
  public boolean isFloorDue() {
    return witnessing.verified() && witnessing.floor() < keys.newestKey();
  }

  /** A majority of the witnesses have the entry that raises the floor to the newest key. */
  public OwnerState withFloorRaised() {

    return withWitnessing(witnessing.withFloor(keys.newestKey()))
        .with(journal.under(journal.charter().entered(), journal.machines()));
  }

  private OwnerState withRevocations(Clients next) {
    return next.equals(clients) ? this : with(next).withNewKey();
  }

  /**
   * Starts a rotation if a client has expired since the last call. A host can turn back an
   * enclave's clock to its bundle's, so an expired client is shut out only as a revoked one is.
   */
  public OwnerState noticingExpiries(Instant now) {
    int expired = clients.expiredAt(now);
    if (expired == journal.expiredClients()) {
      return this;
    }
    OwnerState next = with(journal.withExpiredClients(expired));
    return expired > journal.expiredClients()
        ? next.withNewKey()
        : next; // or a clock was set right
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
    return with(keys.withNewSet(isShared() ? KEYS_OF_OTHER_COPIES : 0));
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
            replicas,
            journal,
            witnessing)
        .withNewKeySet();
  }

  /** Adds those of {@code addresses} that are new, and gives all of them further {@code names}. */
  public OwnerState admitting(Collection<String> addresses, Collection<String> names)
      throws IOException {
    return with(replicas.admitting(addresses, names));
  }

  /** No rotation waits for that replica any more. */
  public OwnerState forgetting(String address) throws IOException {
    return with(replicas.forgetting(address))
        .with(journal.pinning(Address.parse(address).toString(), null));
  }

  /** Save it before a bundle with that serial leaves, so that no serial is used twice. */
  public OwnerState withNextSerial() {
    return with(replicas.withNextSerial());
  }

  /** As {@link #withNextSerial}, and notes in the journal what a bundle made {@code now} has. */
  public OwnerState sending(Instant now) {
    Instant until =
        Collections.max(List.of(lastExpiry(now), now.plus(charter.certificateLifetime())));
    return withNextSerial().with(journal.sending(revision(), replicas.serial() + 1, until));
  }

  /** When the last server certificate that was issued so far expires. */
  public Instant lastExpiry(Instant now) {
    return journal.lastExpiry(replicas.serial(), charter.certificateLifetime(), now);
  }

  /**
   * Until when a host can have clients write under a key of today's bundles, if the owner
   * provisions {@code now}. A rotation's first phase still writes under such a key, with a new
   * certificate.
   */
  public Instant exposedUntil(Instant now) {
    return keys.isRotating() ? sending(now).lastExpiry(now) : lastExpiry(now);
  }

  /** Short certificates, unless the owner has chosen, or relies on the default of release 1. */
  public OwnerState watched() throws BadInputException {
    boolean chosen = charter.settings().containsKey(Setting.CERTIFICATE_DAYS.toString());
    return chosen || !journal.newDeployment()
        ? this
        : withSetting(Setting.CERTIFICATE_DAYS, WATCHED_CERTIFICATE_DAYS);
  }

  /** From now on, only {@code machine} gets keys at that address; if it is null, any does. */
  public OwnerState pinning(Address address, @Nullable String machine) {
    return with(journal.pinning(address.toString(), machine));
  }

  /**
   * Whether {@code other}, a copy of this folder, has sent a decision that this one does not know.
   */
  public boolean lacksDecisionsOf(OwnerState other) {
    return !journal.revisions().containsAll(other.journal.revisions());
  }

  /** Whether {@code other} has sent anything that this one does not know, if only a renewal. */
  public boolean hasMissed(OwnerState other) {
    return lacksDecisionsOf(other) || other.replicas.serial() > replicas.serial();
  }

  /**
   * Whether this folder must stop. Renewals by a copy that this one has since left behind do not
   * count, because a host could hoard those, and show one before each provisioning.
   */
  public boolean isBehind(OwnerState other) {
    return lacksDecisionsOf(other)
        || (hasMissed(other) && other.journal.revisions().contains(revision()));
  }

  /** Keeps the proof, so that the folder stays behind when no replica has it any more. */
  public OwnerState behind(byte[] deposit) {
    return with(journal.behind(deposit));
  }

  public void requireNotBehind() throws BehindException {
    if (journal.isBehind()) {
      throw BehindException.ofReplicas();
    }
  }

  /** With no secret in clear, as it may be stored. */
  public OwnerState sealed() throws GeneralSecurityException {
    return with(charter.sealed());
  }

  private String revision() {
    return Revision.of(charter, serverCa, keys, clients, replicas, journal, witnessing);
  }

  /** The replica that the state knows as {@code address} has said that a bundle is in force. */
  public OwnerState confirming(String address, Replicas.Replica confirmed) {
    return with(replicas.with(address, confirmed));
  }

  private OwnerState with(Charter next) {
    return new OwnerState(next, serverCa, keys, clients, replicas, journal, witnessing);
  }

  private OwnerState with(KeyRing next) {
    return new OwnerState(
        charter, serverCa, next, clients, replicas.outdated(), journal, witnessing);
  }

  private OwnerState with(Clients next) {
    return new OwnerState(charter, serverCa, keys, next, replicas, journal, witnessing);
  }

  OwnerState with(Replicas next) {
    return new OwnerState(charter, serverCa, keys, clients, next, journal, witnessing);
  }

  private OwnerState with(Journal next) {
    return new OwnerState(charter, serverCa, keys, clients, replicas, next, witnessing);
  }
}
