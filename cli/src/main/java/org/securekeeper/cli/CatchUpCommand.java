package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.KeysInUse;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.provisioning.CatchUp;
import org.securekeeper.owner.internal.state.Changes;
import org.securekeeper.owner.internal.state.Decisions;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "catch-up",
    description = "Bring an outdated copy of the owner's folder up to what the replicas have.")
final class CatchUpCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(
      paramLabel = "HOST:PORT",
      split = ",",
      description = "Replicas to ask, besides those that the folder knows.")
  List<String> addresses = new ArrayList<>();

  @Option(
      names = "--unproven",
      description = "Take the word of replicas that have no proof, such as those of release 1.")
  boolean unproven;

  @Option(
      names = "--from",
      paramLabel = "DATADIR",
      description = "Also learn the keys that this backup or data folder is under.")
  @Nullable Path data;

  @Option(
      names = "--from-log",
      paramLabel = "DIR",
      description = "Its dataLogDir, if that is another folder.")
  @Nullable Path logs;

  @Option(
      names = "--rules",
      paramLabel = "WHOSE",
      description =
          "Whose policy, settings, trust and replicas to keep: own or theirs. By default, theirs if they went on from this folder.")
  CatchUp.Rules rules = CatchUp.Rules.NEWER;

  @Option(names = "--dry-run", description = "Say what would change, and change nothing.")
  boolean dryRun;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.attend(OwnerFolder.open(options.folder), true)) {
      Decisions decisions = owner.decisions().orElse(null);
      if (decisions != null && rules != CatchUp.Rules.NEWER) {
        throw new BadInputException(
            "A shared folder takes its rules from its charter. Leave out --rules.");
      }
      if (owner.state().replicas().addresses().isEmpty() && addresses.isEmpty() && data == null) {
        throw new BadInputException("No replica is known yet. Name each by its HOST:PORT.");
      }
      Secrets secrets = options.secrets(owner);
      CatchUp catchUp = new CatchUp(owner.state(), secrets, rules, decisions);
      catchUp.fromDeposits(ProvisionCommand.normal(addresses), Instant.now());
      if (catchUp.hasDiverged()) {
        throw new BadInputException(
            "This folder and another copy have each sent decisions that the other lacks. Say whose rules to keep,"
                + " with --rules own or --rules theirs; --dry-run shows what each would change.");
      }
      OwnerState proven = catchUp.state();
      if (data != null) {
        KeysInUse.addedTo(proven, secrets, new SourceFolder(data, logs, Terminal.PROGRESS))
            .ifPresent(catchUp::save);
      }
      if (unproven) {
        catchUp.fromManifests();
      }
      if (catchUp.hasChanged()) {
        OwnerState next = catchUp.state().withNewKey();
        apply(owner, decisions == null ? next : decisions.imposedOn(next, "the data"));
      }
      if (!catchUp.state().equals(proven) && decisions == null) {
        System.err.println(
            "warning: only a deposit tells of the policy, the settings, the approved enclaves, a move to hardware and a new server CA,"
                + " and a data folder does not tell of revocations. Repeat any that this folder lacks before you provision.");
      }
      return conclude(catchUp);
    }
  }

  private void apply(OwnerFolder owner, OwnerState next) throws IOException {
    Changes.between(owner.state(), next)
        .forEach(line -> System.out.println(Terminal.printable(line)));
    if (dryRun) {
      System.out.println("Nothing was changed.");
    } else {
      owner.publish(next.serverCa());
      owner.save(next);
      System.out.println(
          owner.joint().isPresent()
              ? "Caught up."
              : "Caught up. Run 'provision', and use no other copy of this folder again.");
    }
  }

  private int conclude(CatchUp catchUp) {
    List<String> silent = catchUp.silent();
    List<String> claiming = catchUp.unproven();
    for (String replica : silent) {
      System.err.println(replica + " did not answer, and may know of something newer.");
    }
    for (String replica : claiming) {
      System.err.println(
          replica
              + (unproven
                  ? " claims a rekey, or more than an owner makes. Prove it with --from, or drop it with 'provision --forget'."
                  : " claims a newer bundle, and has no proof. If you trust that, pass --unproven."));
    }
    if (!catchUp.hasChanged() && claiming.isEmpty()) {
      System.out.println("Found nothing that this folder lacks.");
    }
    return silent.isEmpty() && claiming.isEmpty() ? 0 : 1;
  }
}
