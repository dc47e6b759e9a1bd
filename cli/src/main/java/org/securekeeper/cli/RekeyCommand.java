package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.Heir;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.CheckedHistory;
import org.securekeeper.owner.internal.offline.EraChange;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.Migration;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.Changes;
import org.securekeeper.owner.internal.state.Inheritance;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.policy.Policy;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rekey",
    description = "Rewrite a data folder under all-new keys, and retire the old ones.")
class RekeyCommand extends MigrateCommand {
  @Option(
      names = "--to-hardware",
      description = "From now on give keys to SGX hardware alone, under a new server CA.")
  boolean toHardware;

  @Option(
      names = "--new-server-ca",
      description =
          "Also replace the server CA, if TLS keys may have leaked. Clients must then trust the new one.")
  boolean newServerCa;

  @Option(
      names = "--to-owner",
      paramLabel = "DIR",
      description =
          "Move the data to a new deployment, if the owner's folder may have leaked. DIR is made if it does not exist.")
  @Nullable Path newOwner;

  @Option(
      names = "--no-witnesses",
      description = "With --new-server-ca: the deployment is no longer verified.")
  boolean noWitnesses;

  @Mixin WitnessOptions witnesses;
  @Mixin HistoryOptions history;
  @Mixin NewPassphraseOptions newPassphrase;
  @Mixin KeyOptions keys;

  @Override
  OwnerFolder openOwner() throws IOException {
    if (newOwner == null && newPassphrase.areGiven()) {
      throw new BadInputException(
          "A new passphrase goes with --to-owner. To change only that, run 'securekeeper passphrase'.");
    }
    if (noWitnesses && !witnesses.addresses.isEmpty()) {
      throw new BadInputException("Give either --witness or --no-witnesses.");
    }
    return options.openCurrent();
  }

  @Override
  List<String> permit(SourceFolder folder, OwnerFolder owner) throws IOException {
    List<String> lines = new ArrayList<>();
    lines.add(
        mayGoBack() ? "era, going back to zxid 0x%x".formatted(folder.load().zxid()) : "rekey");
    addIf(newServerCa, lines, "a new server CA");
    addIf(toHardware, lines, "for SGX hardware alone");
    addIf(history.unchecked, lines, "from data that no ledger has checked");
    addIf(keys.oldKeys, lines, "from data under retired keys");
    addIf(noWitnesses, lines, "no witnesses");
    addIf(
        !witnesses.addresses.isEmpty(),
        lines,
        "new witnesses " + String.join(", ", ProvisionCommand.normal(witnesses.addresses)));
    if (newOwner != null) {
      lines.add(new Succession(options, newPassphrase, owner, newOwner).describe());
    }
    return lines;
  }

  private static void addIf(boolean holds, List<String> lines, String line) {
    if (holds) {
      lines.add(line);
    }
  }

  /** Whether the data may lack what clients have seen. */
  boolean mayGoBack() {
    return false;
  }

  @Override
  void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets)
      throws IOException, GeneralSecurityException {
    OwnerState before = owner.state();
    Keys old = keys.of(folder, before, secrets);
    if (newOwner != null) {
      requireApart(newOwner);
    }
    OwnerState next = before.rekeyed(secrets, toHardware, newServerCa);
    boolean newCa =
        newOwner != null
            || !Arrays.equals(next.serverCa().certificate(), before.serverCa().certificate());
    if (!newCa && (noWitnesses || !witnesses.addresses.isEmpty())) {
      throw new BadInputException(
          "--witness and --no-witnesses need --new-server-ca, or a host could go on serving under the old rules. To change witnesses that still run, use 'witness replace'.");
    }
    Policy.parse(Objects.requireNonNullElse(before.charter().policy(), ""))
        .requireNoMarksUnless(!noWitnesses);
    CheckedHistory checked = history.check(folder, old, before, secrets);
    SourceFolder data = checked == null ? folder : checked.source();
    EraChange.Ending ending = ending(owner, secrets, checked, !newCa);
    if (newOwner != null && !target.dryRun) {
      move(
          data,
          old,
          new Inheritance(before, secrets),
          new Succession(options, newPassphrase, owner, newOwner),
          ending);
    } else if (rewrite(Migration.rekeying(data, old, next, secrets), ending, owner, secrets)) {
      conclude(owner, before);
    }
  }

  /** Null if the deployment is not verified. */
  private EraChange.@Nullable Ending ending(
      OwnerFolder owner, Secrets secrets, @Nullable CheckedHistory checked, boolean sameCa)
      throws IOException {
    if (!owner.state().witnessing().verified()) {
      return null;
    }
    if (checked == null && !mayGoBack()) {
      throw new BadInputException(
          "Nothing shows that this data is what clients have seen. To start from it all the same, run 'securekeeper era'.");
    }
    var ending = new EraChange.Ending(owner, secrets, mayGoBack() ? null : checked, sameCa);
    List<Checkpoint> witnessed = ending.survey();
    if (checked != null) {
      System.out.println(checked.compare(witnessed) + ".");
    }
    return ending;
  }

  /** {@code owner} gets the migration's next state. Returns whether the folder was written. */
  private boolean rewrite(
      Migration migration, EraChange.@Nullable Ending ending, OwnerFolder owner, Secrets secrets)
      throws IOException {
    Witnessing now = owner.state().witnessing();
    boolean fresh = !witnesses.addresses.isEmpty();
    Path parent = witnesses.parent(newOwner != null ? newOwner : options.folder);
    NextTerm term =
        noWitnesses || !(fresh || now.verified())
            ? null
            : NextTerm.plan(now, fresh ? now.addresses() : List.of(), witnesses.addresses, parent);
    return (term == null && ending == null && !now.verified())
        ? run(migration, owner)
        : run(new EraChange(migration, ending, term, secrets), owner);
  }

  private void conclude(OwnerFolder owner, OwnerState before) throws IOException {
    OwnerState after = owner.state();
    System.out.println(
        "Give it to every replica, start them, and run 'provision'. Back up the owner's folder.");
    if (Arrays.equals(after.serverCa().certificate(), before.serverCa().certificate())) {
      if (!after.witnessing().verified()) { // retired witnesses let no connection open
        Exposure.print(after, "serve clients under the old keys, and let a revoked one read");
      }
    } else {
      System.out.println(
          "Clients must now trust "
              + owner.publish(after.serverCa())
              + ", and no longer the old CA.");
      System.out.println("One that still does can be served under the old keys.");
      mentionChain(before);
    }
    mentionPins(before, after);
  }

  private static void mentionChain(OwnerState before) {
    if (!before.serverCa().chain().isEmpty()) {
      System.out.println(
          "Your company's root still vouches for the old CA. Have that revoked, and the new one signed with 'server-ca request'.");
    }
  }

  private static void mentionPins(OwnerState before, OwnerState after) {
    if (before.charter().insecurePlatform() && !after.charter().insecurePlatform()) {
      System.out.println("A replica that moves to hardware needs 'provision --replace HOST:PORT'.");
    }
  }

  /** The data folders go to the hosts, and the old owner's folder is in a thief's reach. */
  private void requireApart(Path heir) throws IOException {
    for (Path other : new Path[] {options.folder, source.folder, target.folder}) {
      if (SafeFiles.liesIn(heir, other) || SafeFiles.liesIn(other, heir)) {
        throw new BadInputException("--to-owner must name a folder apart from " + other + ".");
      }
    }
  }

  private void move(
      SourceFolder folder,
      Keys old,
      Inheritance inheritance,
      Succession succession,
      EraChange.@Nullable Ending ending)
      throws IOException, GeneralSecurityException {
    if (ending != null && !noWitnesses && witnesses.addresses.isEmpty()) {
      throw new BadInputException(
          "The leaked folder has the keys of its witnesses too. Name new ones with --witness, or pass --no-witnesses.");
    }
    succession.handOver(
        new Heir(inheritance, succession.place(), toHardware),
        !witnesses.addresses.isEmpty(),
        (owner, next, secrets) -> {
          rewrite(Migration.rekeying(folder, old, next, secrets), ending, owner, secrets);
          explainMove(succession.place(), inheritance, next);
        });
  }

  private static void explainMove(Path place, Inheritance inheritance, OwnerState next)
      throws GeneralSecurityException {
    System.out.println(
        "The owner's folder is now " + place + ". Back it up, and check what it has:");
    Changes.of(next).forEach(line -> System.out.println("  " + Terminal.printable(line)));
    System.out.println(
        "Give the data to every replica, put this line in each zoo.cfg, and run 'provision':");
    System.out.println("securekeeper.deployment=" + next.ownership(1).deployment());
    System.out.println(
        "Clients must now trust " + place.resolve("server-ca.pem") + ", and no longer the old CA.");
    if (inheritance.leakedAnyCa()) {
      System.out.println("The old client CA is not trusted, so run 'client add' for each client.");
    }
    System.out.println(
        "Whoever has the old folder can read every old copy of the data, so change the secrets in it"
            + (next.charter().get(Setting.SUPER_DIGEST).isEmpty() ? "." : ", and superDigest."));
    mentionChain(inheritance.old());
    mentionPins(inheritance.old(), next);
  }
}
