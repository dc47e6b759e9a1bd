package org.securekeeper.owner.internal.service;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.PendingClient;
import org.securekeeper.owner.internal.meeting.Release;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Seen;
import org.securekeeper.owner.internal.provisioning.Patrol;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A key service's memory: the shares that it has been given, the secrets once they are enough, and
 * the newest charter that it has seen, behind which it never goes back. Any thread may use it.
 */
public final class Vault {
  private static final Logger LOG = LoggerFactory.getLogger(Vault.class);

  /** A stranger's handshake has the folder read no more often than this. */
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  /** Work that needs the secrets. It must keep no reference to them. */
  interface Work {
    void run(Unsealed held) throws IOException, GeneralSecurityException;
  }

  private final Card own;

  private final Map<String, Custody.Share> shares = new TreeMap<>();
  private final AtomicLong refusedShares = new AtomicLong();
  private Governance governance;
  private @Nullable Unsealed secrets;
  private long nextLook = System.nanoTime();
  private String problem = "";
  private String unfinished = "";
  private Map<String, Patrol.Condition> replicas = Map.of();

  /** It starts sealed. */
  public Vault(Governance governance, Card own) throws BadInputException {
    this.governance = governance;
    this.own = own;
    requireInCharter();
  }

  /** Where the charter says that members reach it. */
  public synchronized String address() throws BadInputException {
    return requireInCharter().address();
  }

  private Council.Service requireInCharter() throws BadInputException {
    return governance.council().services().stream()
        .filter(one -> one.card().equals(own))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "Charter %d has no key service %s with this key. 'service add' proposes one."
                        .formatted(governance.chain().number(), own)));
  }

  /** Reads the folder again. */
  synchronized void refresh() throws IOException {
    advance(governance.reread());
  }

  /** Refuses {@code next} if something newer is known by now. */
  synchronized void advance(Governance next) throws IOException {
    next.requireAll(governance.seen(), "The key service");
    governance = next;
    shares.values().removeIf(share -> !next.custody().fits(share));
  }

  synchronized boolean isMember(X509Certificate shown) {
    if (memberWith(shown).isEmpty() && System.nanoTime() - nextLook >= 0) {
      nextLook = System.nanoTime() + BETWEEN_LOOKS.toNanos();
      try {
        refresh();
      } catch (IOException e) {
        LOG.debug("The next round will report it", e);
      }
    }
    return memberWith(shown).isPresent();
  }

  private Optional<Card> memberWith(X509Certificate shown) {
    return governance.council().members().stream()
        .filter(one -> one.certificate().equals(shown))
        .findFirst();
  }

  /** A handshake is not enough, since a session can be resumed after its member has left. */
  synchronized String nameOf(X509Certificate caller) throws RefusedException {
    return memberWith(caller)
        .orElseThrow(
            () ->
                new RefusedException(
                    "The caller is no member under charter " + governance.chain().number() + "."))
        .name();
  }

  synchronized void unseal(X509Certificate caller, List<Release> releases)
      throws IOException, GeneralSecurityException {
    refresh();
    requireInCharter();
    String member = nameOf(caller);
    try {
      if (releases.size() != 1 || !releases.get(0).share().member().equals(member)) {
        throw new RefusedException(member + " can give only their own share.");
      }
      shares.put(member, releases.get(0).acceptedBy(governance));
    } catch (RefusedException e) {
      refusedShares.incrementAndGet();
      throw e;
    }
    LOG.info("{} has given a share", member);
    if (secrets == null && shares.size() >= governance.council().threshold()) {
      secrets = new Unsealed(governance.custody().open(shares.values()));
      LOG.info("Unsealed by {}, under charter {}", shares.keySet(), governance.chain().number());
    }
    if (secrets != null) {
      dropShares();
    }
  }

  private void dropShares() {
    shares.values().forEach(share -> Arrays.fill(share.value(), (byte) 0));
    shares.clear();
  }

  /** No further bundle is made, even by a round that is under way. */
  synchronized void seal(String who) {
    dropShares();
    if (secrets != null) {
      secrets.seal();
      LOG.info("Sealed by {}", who);
    }
    secrets = null;
    replicas = Map.of();
    unfinished = "";
  }

  /** Certifies a client that the charter has, and no other. */
  synchronized ClientFolder.Issued certify(X509Certificate caller, String id)
      throws IOException, GeneralSecurityException {
    refresh();
    requireInCharter();
    String member = nameOf(caller);
    Grant grant =
        Grant.allIn(governance.chain().clauses()).stream()
            .filter(one -> one.id().equals(id))
            .findFirst()
            .orElseThrow(
                () ->
                    new RefusedException(
                        "Its charter, "
                            + governance.chain().number()
                            + ", has no such client yet."));
    if (secrets == null) {
      throw new RefusedException("It is sealed.");
    }
    ClientFolder.Issued issued =
        PendingClient.certify(grant, governance.decisions().chartered(), secrets.secrets());
    LOG.info("Certified the client {} for {}", grant.id(), member);
    return issued;
  }

  /** Does nothing while it is sealed. Several threads can be at work at once. */
  void ifUnsealed(Work work) throws IOException, GeneralSecurityException {
    Unsealed held = enter();
    if (held != null) {
      try {
        work.run(held);
      } finally {
        held.leave();
      }
    }
  }

  private synchronized @Nullable Unsealed enter() {
    if (secrets != null) {
      secrets.enter();
    }
    return secrets;
  }

  /** No older than what any member has seen who has given a share so far. */
  synchronized Governance known() {
    return governance;
  }

  synchronized void sealIfDismissed() throws BadInputException {
    try {
      address();
    } catch (BadInputException e) {
      seal("the charter");
      throw e;
    }
  }

  /** {@code failure} is empty if the round has succeeded. */
  synchronized void ended(String failure) {
    problem = failure;
  }

  /** {@code what} is empty if the chores are done. */
  synchronized void left(String what) {
    unfinished = what;
  }

  synchronized void found(Map<String, Patrol.Condition> conditions) {
    replicas = conditions;
  }

  /** A change that has not reached it is a problem, since no replica gets that from it. */
  synchronized ServiceStatus statusFor(X509Certificate caller, Seen seen) throws RefusedException {
    String member = nameOf(caller);
    try {
      refresh();
      governance.requireAll(seen, member);
      return status();
    } catch (IOException e) {
      return statusWith(String.valueOf(e.getMessage()));
    }
  }

  public synchronized ServiceStatus status() {
    return statusWith(problem);
  }

  private ServiceStatus statusWith(String why) {
    return new ServiceStatus(
        own.name(),
        secrets == null,
        governance.council().threshold(),
        List.copyOf(shares.keySet()),
        governance.chain().number(),
        why,
        unfinished,
        replicas);
  }

  public long refusedShares() {
    return refusedShares.get();
  }
}
