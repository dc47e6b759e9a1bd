package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Floor;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.owner.internal.witness.Panel;
import org.securekeeper.owner.internal.witness.Witness;
import org.securekeeper.owner.internal.witness.WitnessFolder;
import org.securekeeper.owner.internal.witness.WitnessList;
import org.securekeeper.owner.internal.witness.WitnessServer;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "witness",
    description =
        "Run a witness of a verified deployment in the foreground. The subcommands are the owner's.",
    subcommands = {
      WitnessCommand.Replace.class,
      WitnessCommand.Demand.class,
      WitnessCommand.PublicKeys.class
    })
final class WitnessCommand implements Callable<Integer> {
  @Spec CommandLine.Model.CommandSpec spec;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "The folder that the owner has made for it.")
  @Nullable Path folder;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Default: the address that the owner has given it.")
  @Nullable String listen;

  @Override
  public Integer call() throws IOException {
    if (folder == null) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "Missing required option: '--dir=DIR'");
    }
    try (WitnessFolder opened = WitnessFolder.open(folder)) {
      Witness witness = new Witness(opened);
      Address address = Address.parse(listen != null ? listen : opened.address());
      try (WitnessServer server = new WitnessServer(witness, address)) {
        WitnessStatus status = witness.status();
        String problem = status.problem(status.term());
        System.out.printf(
            "ready: witness on %s, era %d, term %d, %,d entries up to zxid 0x%x%s%n",
            address,
            status.era(),
            status.term(),
            status.checkpoint().size(),
            status.checkpoint().zxid(),
            problem.isEmpty() ? "" : "; but " + problem);
        server.serve();
      }
    }
    return 0;
  }

  private static OwnerFolder openVerified(OwnerOptions options) throws IOException {
    OwnerFolder owner = options.openCurrent();
    if (!owner.state().witnessing().verified()) {
      owner.close();
      throw new BadInputException(
          "This deployment has no witnesses. To give it some, run 'rekey --new-server-ca --witness HOST:PORT...'.");
    }
    return owner;
  }

  @Command(
      name = "replace",
      description = "Change the witnesses, while a majority of them run. The history goes on.")
  static final class Replace implements Callable<Integer> {
    @Mixin OwnerOptions options;
    @Mixin ClockOption clock;
    @Mixin WitnessOptions added;

    @Option(
        names = "--remove",
        paramLabel = "HOST:PORT",
        split = ",",
        description = "A witness that goes.")
    List<String> removed = new ArrayList<>();

    @Override
    public Integer call() throws IOException, GeneralSecurityException {
      if (removed.isEmpty() && added.addresses.isEmpty()) {
        throw new BadInputException(
            "Name the witness that goes with --remove, and the new one with --witness.");
      }
      try (OwnerFolder owner = openVerified(options)) {
        owner.requireWritable();
        Witnessing before = owner.state().witnessing();
        NextTerm next =
            NextTerm.plan(before, removed, added.addresses, added.parent(options.folder));
        options.requirePermit(
            owner, List.of("witness replace", "witnesses " + String.join(", ", next.describe())));
        Secrets secrets = options.secretsUpToDate(owner);
        new Panel(owner, secrets).handOver(next);
        System.out.println(
            "The witnesses are now "
                + String.join(", ", owner.state().witnessing().addresses())
                + ".");
        WitnessOptions.announce(next.folders(before));
        Delivery delivery =
            Delivery.of(owner, secrets).with(new Overrides(clock.ignored, Set.of()));
        boolean complete =
            new Provisioner(delivery, new Outcomes())
                .provision(owner.state().replicas().addresses(), false, ProvisionCommand.PATIENCE);
        return Outcomes.conclude(owner.state(), complete);
      }
    }
  }

  @Command(
      name = "demand",
      description =
          "Have the witnesses anchor nothing more until the floor is raised, and raise it.")
  static final class Demand implements Callable<Integer> {
    @Mixin OwnerOptions options;

    @Override
    public Integer call() throws IOException, GeneralSecurityException {
      try (OwnerFolder owner = openVerified(options)) {
        owner.requireWritable();
        Secrets secrets = options.secretsUpToDate(owner);
        if (owner.state().isShared()) {
          new Floor(owner, secrets).claimLevel();
        }
        int floor = owner.state().keys().newestKey();
        new Panel(owner, secrets).demand(floor);
        System.out.println("A majority of the witnesses demand floor " + floor + ".");
        new Floor(owner, secrets).raise();
        new Outcomes().floorRaised(floor);
        owner
            .state()
            .lagging()
            .forEach(
                replica -> System.out.println(replica + " serves nobody until it is provisioned."));
      }
      return 0;
    }
  }

  @Command(name = "keys", description = "Print witnesses.txt, the public keys that check receipts.")
  static final class PublicKeys implements Callable<Integer> {
    @Mixin OwnerOptions options;

    @Override
    public Integer call() throws IOException, GeneralSecurityException {
      try (OwnerFolder owner = options.open()) {
        if (owner.state().witnessing().sets().isEmpty()) {
          throw new BadInputException(
              "This deployment has never had witnesses, and so has no receipts.");
        }
        System.out.print(WitnessList.of(owner.state(), options.secrets(owner)));
      }
      return 0;
    }
  }
}
