package org.securekeeper.owner.internal.meeting;

import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Clauses;
import org.securekeeper.owner.internal.charter.Docket;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Custody;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.members.Seen;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The members who are present for one command on a shared folder, and what they can do together.
 */
public final class Meeting {
  private final JointStore store;
  private final List<Keyholder> present;
  private final String command;

  /** The request whose shares have opened the secrets, if any. */
  private @Nullable ShareRequest used;

  private List<String> givers = List.of();

  /**
   * Refuses anybody who is no member or is there twice, and a folder that is older than one that
   * any of them has seen.
   *
   * @param command what they are running, for absent members to read
   * @param joining the id of a deployment that they know to be theirs; usually empty
   */
  public Meeting(JointStore store, List<Keyholder> present, String command, String joining)
      throws IOException {
    this.store = store;
    this.present = List.copyOf(present);
    this.command = command;
    Set<String> names = new HashSet<>();
    for (Keyholder one : present) {
      requireSeenBy(one, joining);
      if (!isMember(one)) {
        throw new BadInputException(
            "%s (%s) is no member under charter %d%s. It takes %s."
                .formatted(
                    one.name(),
                    one.folder(),
                    store.chain().number(),
                    council().member(one.name()).isPresent()
                        ? ", which has another key for that name"
                        : "",
                    council()));
      }
      if (!names.add(one.name())) {
        throw new BadInputException(one.name() + " is named twice with --as, and counts once.");
      }
    }
  }

  /** Anybody can make a folder with the members' public keys, and put it in the place of theirs. */
  private void requireSeenBy(Keyholder one, String joining) throws IOException {
    String deployment = store.chain().deployment();
    Seen seen = Seen.by(one, deployment).orElse(null);
    if (seen != null) {
      store.governance().requireAll(seen, one.name());
    } else if (!joining.equals(deployment) && Seen.anyBy(one)) {
      throw new BadInputException(
          "%s is of a deployment that %s does not know, and may have been put in the place of the real one. If it is a further one, get its id from whoever made it, and run 'member join ID'."
              .formatted(store.chain().owner(), one.name()));
    }
  }

  private boolean isMember(Keyholder one) {
    return council().members().contains(one.card());
  }

  public JointStore store() {
    return store;
  }

  public Council council() {
    return store.chain().council();
  }

  public List<Keyholder> present() {
    return present;
  }

  /** Those present, of whom there must be at least one. */
  public List<Keyholder> requirePresent() throws BadInputException {
    if (present.isEmpty()) {
      throw new BadInputException(
          "This needs a member: %s. Give --as with a member's folder."
              .formatted(String.join(" or ", council().names())));
    }
    return present;
  }

  /**
   * Each of them will refuse an older folder from now on, also than any that this command makes.
   */
  public void remember() throws IOException {
    for (Keyholder one : present) {
      store.governance().seen().keepFor(one, store.chain().deployment());
      ShareRequest.dropExpiredKeys(one, Instant.now());
    }
    store.onChange(this::remember);
  }

  /** That member's share, for somebody else to use. */
  public Release releaseOf(Keyholder member) throws IOException, GeneralSecurityException {
    return new Release(store.governance().custody().shareOf(member), store.governance().seen());
  }

  /** Whether the secrets can be had without anybody who is absent. */
  public boolean hasQuorum() {
    return store.secrets().isPresent() || present.size() >= council().threshold();
  }

  /**
   * Opens the secrets with the shares of those present, and with any that others have released to
   * this command. With too few, it writes a request for more.
   */
  public Secrets secrets() throws IOException, GeneralSecurityException {
    if (store.secrets().isEmpty()) {
      Map<String, Custody.Share> shares = new TreeMap<>();
      for (Keyholder one : present) {
        shares.put(one.name(), store.governance().custody().shareOf(one));
      }
      if (shares.size() < council().threshold()) {
        addReleased(shares);
      }
      store.unlock(store.governance().custody().open(shares.values()));
      givers = List.copyOf(shares.keySet());
    }
    return store.secrets().orElseThrow();
  }

  /** Whose shares have opened the secrets. */
  public List<String> givers() {
    return givers;
  }

  private void addReleased(Map<String, Custody.Share> shares)
      throws IOException, GeneralSecurityException {
    if (present.isEmpty()) {
      throw new BadInputException(
          tooFew(shares) + " Give --as with the folder of each member who is present.");
    }
    Keyholder asker = present.get(0);
    ShareRequest request =
        ShareRequest.find(store.governance(), asker, command, Instant.now()).orElse(null);
    if (request == null) {
      if (!Files.isWritable(store.chain().owner())) {
        throw new BadInputException(
            tooFew(shares) + " The folder is read-only, so no request for more can be written.");
      }
      request = ShareRequest.create(store.governance(), asker, command, Instant.now());
    }
    List<String> flaws = new ArrayList<>();
    request
        .collect(store.governance(), asker, flaws)
        .forEach(share -> shares.put(share.member(), share));
    if (shares.size() < council().threshold()) {
      flaws.add(0, tooFew(shares));
      throw new BadInputException(
          "%s Another member can join with --as, or run 'securekeeper release %s'. Then run this command again."
              .formatted(String.join(" ", flaws), request.id()));
    }
    used = request;
  }

  private String tooFew(Map<String, Custody.Share> shares) {
    return "This needs the secrets. " + council().shortfall(shares.keySet(), "given a share");
  }

  /** The command has succeeded, so the shares that were released to it are used up. */
  public void adjourn() throws IOException {
    if (used != null) {
      used.spend(present.get(0));
      used = null;
    }
  }

  /** Adds the revocations that {@code next} has. One member is enough. */
  public void revoke(OwnerState next) throws IOException, GeneralSecurityException {
    if (store.lacksRevocationOf(next)) {
      store.revoke(next, signerOf(requirePresent().get(0)));
    }
  }

  /** Writes the proposal for that charter, or finds it. Those present approve it. */
  public Motion propose(Clauses next) throws IOException, GeneralSecurityException {
    store.requireWritable();
    for (Keyholder one : present) { // so that a wrong passphrase leaves no proposal in that name
      one.signingKey();
    }
    return approve(
        new Docket(store.chain()).propose(next, present.isEmpty() ? "" : present.get(0).name()));
  }

  /** Proposes all their changes as one, and withdraws those that the first member present can. */
  public Motion combine(List<Motion> parts) throws IOException, GeneralSecurityException {
    Keyholder first = requirePresent().get(0);
    Motion whole = propose(new Docket(store.chain()).combining(parts));
    for (Motion part : parts) {
      if (!part.id().equals(whole.id())
          && !part.isWithdrawn()
          && part.canBeWithdrawnBy(first.name())) {
        part.withdrawnBy(signerOf(first));
      }
    }
    return whole;
  }

  public Motion approve(Motion motion) throws IOException, GeneralSecurityException {
    store.requireWritable();
    Motion approved = motion;
    for (Keyholder one : present) {
      if (approved.isWithdrawn() || !approved.approvals().times().containsKey(one.name())) {
        approved = approved.approvedBy(signerOf(one));
      }
    }
    return approved;
  }

  public Motion withdraw(Motion motion) throws IOException, GeneralSecurityException {
    store.requireWritable();
    Motion left = motion;
    for (Keyholder one : requirePresent()) {
      left = left.withdrawnBy(signerOf(one));
      if (left.isWithdrawn()) {
        break;
      }
    }
    return left;
  }

  /** Only a proposal that changes the members needs their shares. */
  public void apply(Motion motion) throws IOException, GeneralSecurityException {
    motion.applied(); // refuses it before anybody is asked for a share
    if (motion.proposal().splitsSecrets()) {
      secrets();
    }
    store.apply(motion);
  }

  private Signed.Signer signerOf(Keyholder member) throws IOException, GeneralSecurityException {
    return member.signerFor(store.chain().deployment());
  }
}
