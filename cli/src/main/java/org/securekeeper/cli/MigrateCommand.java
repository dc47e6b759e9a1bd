package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.EraChange;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.Migration;
import org.securekeeper.owner.internal.offline.SharedFolder;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.offline.TailImport;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that rewrite a stopped replica's data folder as a new one. */
abstract class MigrateCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;
  @Mixin SourceOptions source;
  @Mixin TargetOptions target;

  abstract void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets)
      throws IOException, GeneralSecurityException;

  OwnerFolder openOwner() throws IOException {
    return options.open();
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    SourceFolder folder = source.open();
    folder.requireUsableTarget(target.folder);
    try (OwnerFolder owner = openOwner()) {
      SourceFolder part = ownPart(folder, owner.state());
      List<String> permit =
          owner.joint().isEmpty() || target.dryRun ? List.of() : permit(part, owner);
      if (!permit.isEmpty()) {
        options.requirePermit(owner, permit);
      }
      migrate(
          part, owner, permit.isEmpty() ? options.secrets(owner) : options.secretsUpToDate(owner));
    }
    return 0;
  }

  /** What a shared folder's charter must permit for this to run; empty if nothing. */
  List<String> permit(SourceFolder folder, OwnerFolder owner) throws IOException {
    return List.of();
  }

  /** {@code folder} itself, unless that is a shared ensemble's. */
  SourceFolder ownPart(SourceFolder folder, OwnerState state) throws IOException {
    return SharedFolder.partOf(folder, state.deployment(), null);
  }

  /** Runs or rehearses it, and returns whether it has written the folder. */
  boolean run(Migration migration, OwnerFolder owner) throws IOException {
    report(
        Terminal.summary(
            target.dryRun ? migration.rehearse() : migration.write(target.folder, owner)));
    return !target.dryRun;
  }

  /** The same where an era ends or begins. */
  boolean run(EraChange change, OwnerFolder owner) throws IOException {
    if (target.dryRun) {
      if (change.old() != null) {
        change.old().survey();
      }
      return run(change.migration(), owner);
    }
    Witnessing before = owner.state().witnessing();
    report(Terminal.summary(change.write(target.folder, owner)));
    if (change.term() == null) {
      System.out.println(
          "The deployment is not verified from now on. The witnesses can be stopped.");
    } else {
      System.out.println(
          "Era " + owner.state().keys().keySet() + " starts from it. Every session has ended.");
      WitnessOptions.announce(change.term().folders(before));
    }
    return true;
  }

  void report(String summary) {
    System.out.println(
        target.dryRun
            ? "Would write " + summary + ". Nothing was changed."
            : "Wrote and compared " + summary + " in " + target.folder + ".");
  }

  @Command(name = "import", description = "Encrypt the data folder of a stock ZooKeeper.")
  static final class Import extends MigrateCommand {
    @Option(
        names = "--as-base",
        description = "ZooKeeper still runs. Replicas load the result, and wait for its tail.")
    boolean asBase;

    @Option(
        names = "--tail-of",
        paramLabel = "BASE",
        description =
            "Encrypt only what came after that base. --from names a folder with the excerpts of 'backup --since', and --to a file.")
    @Nullable Path base;

    @Option(
        names = "--wait",
        description = "With --tail-of: get ready while ZooKeeper runs, and wait for the excerpts.")
    boolean await;

    @Option(
        names = "--without",
        paramLabel = "ID",
        split = ",",
        description =
            "With --tail-of: need no excerpt from this replica. Its host is dead, and its ZooKeeper will never run again.")
    Set<Long> dead = new TreeSet<>();

    @Option(
        names = "--new-era",
        description = "In a verified deployment that has been provisioned: end its history.")
    boolean newEra;

    @Override
    public Integer call() throws IOException, GeneralSecurityException {
      if (await && (base == null || target.dryRun)) {
        throw new BadInputException("--wait needs --tail-of, and does not go with --dry-run.");
      }
      if (base == null) {
        if (!dead.isEmpty()) {
          throw new BadInputException("--without needs --tail-of.");
        }
        return super.call();
      }
      if (asBase || source.logFolder != null) {
        throw new BadInputException("--tail-of goes with neither --as-base nor --from-log.");
      }
      importTail(base);
      return 0;
    }

    private void importTail(Path base) throws IOException, GeneralSecurityException {
      if (Files.exists(target.folder)) { // replicas must not get two different tails
        throw new BadInputException(target.folder + " exists. Name a new file for the tail.");
      }
      TailImport job;
      try (OwnerFolder owner = openOwner()) {
        job = new TailImport(base, Keys.present(owner.state(), options.secrets(owner)), dead);
      }
      TailImport.Result result =
          await
              ? job.await(source.folder, Terminal.PROGRESS)
              : job.from(source.folder, target.dryRun);
      String summary =
          "%,d transactions of replica %d up to zxid 0x%x"
              .formatted(result.transactions(), result.replica(), result.tail().last());
      if (!target.dryRun) {
        result.tail().write(target.folder);
      }
      report(summary);
    }

    @Override
    void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets) throws IOException {
      if (owner.state().witnessing().verified()) {
        startEra(folder, owner, secrets);
        return;
      }
      Migration migration = Migration.importing(folder, owner.state(), secrets);
      if (asBase && !target.dryRun) {
        report("a base of " + Terminal.summary(migration.writeBase(target.folder)));
      } else {
        run(migration, owner);
      }
    }

    @Override
    List<String> permit(SourceFolder folder, OwnerFolder owner) {
      return owner.state().witnessing().verified() && !asBase
          ? List.of("import", "a new era from a stock ZooKeeper's data")
          : List.of();
    }

    /** Until a bundle has gone out, no enclave can serve the era that ends. */
    private void startEra(SourceFolder folder, OwnerFolder owner, Secrets secrets)
        throws IOException {
      OwnerState state = owner.state();
      state.requireNotBehind();
      boolean used = state.replicas().serial() > 0;
      if (asBase) {
        throw new BadInputException(
            "A verified deployment takes no base, since the tail has no intents. Import a stopped ZooKeeper's whole folder.");
      }
      if (used && !newEra) {
        throw new BadInputException(
            "This would end the deployment's history, and its replicas would stop serving. If you mean that, pass --new-era.");
      }
      run(
          new EraChange(
              Migration.importing(folder, state.withNewKeySet(), secrets),
              used ? new EraChange.Ending(owner, secrets, null, true) : null,
              NextTerm.plan(state.witnessing(), List.of(), List.of(), options.folder),
              secrets),
          owner);
    }
  }

  @Command(name = "export", description = "Decrypt a data folder for stock ZooKeeper.")
  static final class Export extends MigrateCommand {
    @Mixin KeyOptions keys;
    @Mixin HistoryOptions history;

    @Option(
        names = "--zxid",
        paramLabel = "ZXID",
        converter = ZxidConverter.class,
        description = "Write the tree as it was just after this transaction: 0x1f, or 31.")
    @Nullable Long zxid;

    @Override
    SourceFolder ownPart(SourceFolder folder, OwnerState state) throws IOException {
      return SharedFolder.partOf(folder, state.deployment(), zxid);
    }

    @Override
    void migrate(SourceFolder folder, OwnerFolder owner, Secrets secrets) throws IOException {
      Keys found = keys.of(folder, owner.state(), secrets);
      SourceFolder checked =
          zxid == null
              ? history.checkAndTell(folder, found, owner, secrets)
              : history.rewindAndTell(folder, zxid, found, owner, secrets);
      run(Migration.exporting(checked, found, owner.state()), owner);
    }
  }
}
