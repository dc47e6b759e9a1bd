package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Clause;
import org.securekeeper.owner.internal.folder.JointStore;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * What every command of the owner's takes. It hides whether one owner or members hold the folder: a
 * command asks it for the secrets, and hands it each decision.
 */
final class OwnerOptions {
  private static final Set<String> NOT_PART_OF_A_REQUEST =
      Set.of("--owner", "--as", MemberOptions.PASSPHRASE_FILE, "--new-passphrase-file");

  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--owner",
      required = true,
      paramLabel = "DIR",
      description = "The owner's folder.")
  Path folder;

  @Mixin MemberOptions members;

  /** Of each shared folder that has been opened. */
  private final Map<OwnerFolder, Meeting> meetings = new HashMap<>();

  private String joining = "";

  /** Those present know this deployment to be theirs, even if they have never used it. */
  void join(String deployment) {
    joining = deployment;
  }

  /** Warns if the folder is known to be behind. */
  OwnerFolder open() throws IOException {
    OwnerFolder owner = attend(OwnerFolder.open(folder), true);
    if (owner.state().journal().isBehind()) {
      System.err.println("warning: this owner's folder is behind. Run 'securekeeper catch-up'.");
    }
    return owner;
  }

  /**
   * For a command that makes keys or hands them out: refuses a folder that is known to be behind.
   */
  OwnerFolder openCurrent() throws IOException {
    OwnerFolder owner = attend(OwnerFolder.open(folder), true);
    if (owner.state().journal().isBehind()) {
      owner.close();
      throw BehindException.ofReplicas();
    }
    return owner;
  }

  /**
   * Seats the members who are present. It closes the folder if that fails.
   *
   * @param remembered whether they will refuse an older folder from now on
   */
  OwnerFolder attend(OwnerFolder owner, boolean remembered) throws IOException {
    try {
      Meeting meeting = members.meet(owner, commandLine(), joining).orElse(null);
      if (meeting != null) {
        meetings.put(owner, meeting);
        if (remembered) {
          meeting.remember();
        }
      }
      return owner;
    } catch (IOException | RuntimeException e) {
      owner.close();
      throw e;
    }
  }

  /** What a request for shares is tied to. */
  private String commandLine() {
    List<String> words = new ArrayList<>(List.of(command.qualifiedName()));
    for (ArgSpec given :
        new LinkedHashSet<>(command.commandLine().getParseResult().matchedArgs())) {
      String name = given instanceof OptionSpec option ? option.longestName() : "";
      if (!NOT_PART_OF_A_REQUEST.contains(name)) {
        words.addAll(name.isEmpty() ? List.of() : List.of(name));
        given.originalStringValues().stream()
            .filter(value -> given.arity().max() > 0)
            .forEach(
                value ->
                    words.add(value.matches("[\\w./:,=@-]+") ? value : Terminal.quoted(value)));
      }
    }
    return String.join(" ", words);
  }

  /** Of a folder that must be shared. */
  Meeting meeting(OwnerFolder owner) throws BadInputException {
    Meeting meeting = meetings.get(owner);
    if (meeting == null) {
      throw new BadInputException(
          owner.path() + " has one owner, and no members. 'share' gives it some.");
    }
    return meeting;
  }

  /** The same for a command that lets go of the folder at once. */
  Meeting meeting() throws IOException {
    try (OwnerFolder owner = open()) {
      return meeting(owner);
    }
  }

  Secrets secrets(OwnerFolder owner) throws IOException, GeneralSecurityException {
    return owner.joint().isPresent()
        ? meeting(owner).secrets()
        : owner.secrets(members.source()::existing);
  }

  /**
   * The same for a command that relies on the newest keys. A clone of a shared folder often lags
   * behind its key service, so it first takes over what the replicas know.
   */
  Secrets secretsUpToDate(OwnerFolder owner) throws IOException, GeneralSecurityException {
    Secrets secrets = secrets(owner);
    if (owner.joint().isPresent() && owner.isWritable()) {
      Provisioner.survey(owner, secrets);
    }
    return secrets;
  }

  /**
   * Makes {@code next} the state. In a shared folder one member can revoke, and all else is
   * proposed.
   *
   * @throws ProposedException unless enough members are present to pass it at once
   */
  void decide(OwnerFolder owner, OwnerState next) throws IOException, GeneralSecurityException {
    if (owner.joint().isEmpty()) {
      owner.save(next);
      return;
    }
    Meeting meeting = meeting(owner);
    meeting.revoke(next);
    Motions.propose(meeting, meeting.store().draft(next), "");
  }

  /**
   * In a shared folder, a command that starts an era or changes the witnesses goes on only if the
   * charter permits exactly that. Otherwise this proposes it.
   */
  void requirePermit(OwnerFolder owner, List<String> permit)
      throws IOException, GeneralSecurityException {
    JointStore store = owner.joint().orElse(null);
    if (store != null && !store.claim(permit)) {
      Motions.propose(
          meeting(owner),
          store.chain().clauses().with(Clause.PERMIT, permit),
          "Then run this command again.");
      store.claim(permit);
    }
  }

  /** The command has succeeded. */
  void adjourn() throws IOException {
    for (Meeting meeting : meetings.values()) {
      meeting.adjourn();
    }
  }
}
