package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.CharterChain;
import org.securekeeper.owner.internal.charter.Clause;
import org.securekeeper.owner.internal.charter.Clauses;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.charter.Motion;
import org.securekeeper.owner.internal.charter.SignedRevocations;
import org.securekeeper.owner.internal.charter.StateClauses;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Signed;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.StateStore;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state of a shared folder: its records, under its charter and revocations. Saving changes only
 * this copy's record, and refuses whatever the members must decide. The one exception is a command
 * that has {@linkplain #claim claimed} the charter's permit.
 */
public final class JointStore implements StateStore {
  private static final Logger LOG = LoggerFactory.getLogger(JointStore.class);

  private final Path folder;
  private final boolean writable;
  private final Records records;
  private final List<String> warnings = new ArrayList<>();
  private Governance governance;
  private Decisions decisions;
  private OwnerState state;
  private @Nullable Secrets secrets;
  private boolean permitted;
  private Listener listener = () -> {};

  /** Hears of each new charter and revocation. */
  public interface Listener {
    void changed() throws IOException;
  }

  JointStore(Governance governance, boolean writable) throws IOException {
    this.folder = governance.chain().owner();
    this.writable = writable;
    this.governance = governance;
    for (String name : Founding.FOLDERS) {
      Documents.requireNoLinks(folder.resolve(name));
    }
    decisions = governance.decisions();
    records = new Records(folder);
    state = records.read(governance.chain(), decisions);
    warnings.addAll(governance.revocations().flaws());
    if (!ServerCaFile.holds(folder, state.serverCa())) {
      warnings.add(
          ServerCaFile.in(folder)
              + " was not the charter's server CA. "
              + (writable ? "It is now." : "Give it to no client."));
    }
    if (writable) {
      settle();
    }
  }

  /** Writes what follows from the files that count, in case a command was cut short. */
  private void settle() throws IOException {
    Founding.finish(folder);
    governance.chain().mark();
    if (!ServerCaFile.holds(folder, state.serverCa())) {
      ServerCaFile.write(folder, state.serverCa());
    }
  }

  public Governance governance() {
    return governance;
  }

  public CharterChain chain() {
    return governance.chain();
  }

  /** What was amiss in the folder, and did not keep it from opening. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public OwnerState state() {
    return state;
  }

  @Override
  public Optional<Decisions> decisions() {
    return Optional.of(decisions);
  }

  public void onChange(Listener next) {
    listener = next;
  }

  /** From now on it can save. {@code opened} are this folder's secrets. */
  public void unlock(Secrets opened) {
    secrets = opened;
  }

  /** Empty until it is unlocked. */
  public Optional<Secrets> secrets() {
    return Optional.ofNullable(secrets);
  }

  /** The charter that would have all that {@code next} has decided. */
  public Clauses draft(OwnerState next) throws IOException, GeneralSecurityException {
    return StateClauses.with(chain().clauses(), next.sealed(), chain().number() + 1);
  }

  /** Whether the charter permits exactly that. If so, the next save that needs it uses it up. */
  public boolean claim(List<String> permit) {
    permitted = chain().clauses().lines(Clause.PERMIT).equals(permit);
    return permitted;
  }

  /** Uses up the permit that was claimed, unless a save has. */
  public void spendPermit() throws IOException, GeneralSecurityException {
    if (permitted) {
      conclude(chain().clauses(), state);
    }
  }

  @Override
  public void save(OwnerState next) throws IOException {
    try {
      Clauses wanted = draft(next);
      boolean decides = !chain().clauses().differencesTo(wanted).isEmpty();
      if (secrets == null || (decides && !permitted)) {
        throw new BadInputException(
            folder + " is shared, so only its members can make this change.");
      }
      requireWritable();
      if (decides) {
        conclude(wanted, next);
      } else {
        records.write(next, signer());
        state = next;
      }
    } catch (GeneralSecurityException e) {
      throw new MachineException("Cannot sign the folder's record: " + e.getMessage(), e);
    }
  }

  /**
   * Once the outcome counts nothing may fail, or the caller would discard the data that goes with
   * it.
   */
  private void conclude(Clauses outcome, OwnerState next)
      throws IOException, GeneralSecurityException {
    requireWritable();
    permitted = false;
    chain().withOutcome(outcome, signer());
    try {
      reload(next);
      records.write(state, signer());
    } catch (IOException e) {
      LOG.warn(
          "The new charter is in force, and the next command will write what goes with it: {}",
          e.getMessage());
    }
  }

  /** Adds the revocations that {@code next} has, and this folder lacks. */
  public void revoke(OwnerState next, Signed.Signer signer)
      throws IOException, GeneralSecurityException {
    requireWritable();
    SignedRevocations.add(folder, revocationsIn(next), next.charter().pki().revokesCas(), signer);
    reload(state);
  }

  /** Whether {@code next} revokes anything that this folder does not. */
  public boolean lacksRevocationOf(OwnerState next) {
    return !revocationsIn(next).isEmpty()
        || (next.charter().pki().revokesCas() && !state.charter().pki().revokesCas());
  }

  private List<Clients.Client> revocationsIn(OwnerState next) {
    Set<Clients.Client> known = Set.copyOf(state.clients().revoked());
    return next.clients().revoked().stream().filter(one -> !known.contains(one)).toList();
  }

  /**
   * Puts a proposal in force that has passed. One that changes the members needs the secrets. The
   * deployment then signs the revocations so far, so that they outlast the members who made them.
   */
  public void apply(Motion motion) throws IOException, GeneralSecurityException {
    requireWritable();
    CharterChain next = motion.applied();
    if (motion.proposal().splitsSecrets()) {
      Signed.Signer signer = signer();
      if (!state.clients().revoked().isEmpty()) {
        SignedRevocations.add(
            folder, state.clients().revoked(), state.charter().pki().revokesCas(), signer);
      }
      Governance.split(next, secrets().orElseThrow());
    }
    next.mark();
    reload(state);
  }

  private void reload(OwnerState had) throws IOException {
    governance = governance.reread();
    decisions = governance.decisions();
    state = decisions.imposedOn(had, folder);
    listener.changed();
    settle();
  }

  /** The deployment's own. It must be unlocked. */
  public Signed.Signer signer() throws GeneralSecurityException {
    return Governance.signerOf(chain().deployment(), secrets().orElseThrow());
  }

  public void requireWritable() throws MachineException {
    if (!writable) {
      throw readOnly(folder);
    }
  }

  static MachineException readOnly(Path folder) {
    return new MachineException(
        "This command changes " + folder + ", which is read-only for this user.");
  }
}
