package org.securekeeper.cli;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.charter.Governance;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.service.KeyService;
import org.securekeeper.owner.internal.service.ServicePort;
import org.securekeeper.owner.internal.service.Vault;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Run a shared folder's key service in the foreground. It starts sealed.")
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--owner",
      required = true,
      paramLabel = "DIR",
      description = "Its copy of the shared folder.")
  Path folder;

  @Option(
      names = "--dir",
      required = true,
      paramLabel = "DIR",
      description = "The folder that 'service new' has made.")
  Path own;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "For members. Default: its address in the charter.")
  @Nullable String listen;

  @Option(
      names = "--probes",
      paramLabel = "HOST:PORT",
      description = "Answer /alive, /ready and /metrics there, in plain HTTP.")
  @Nullable String probes;

  @Option(
      names = "--interval",
      defaultValue = "2",
      paramLabel = "SECONDS",
      description = "Between two rounds. Default: 2.")
  int interval;

  @Option(
      names = "--crl-interval",
      defaultValue = "300",
      paramLabel = "SECONDS",
      description = "Between two readings of the CRLs. Default: 300.")
  int crlInterval;

  @Mixin OwnPassphraseOption passphrase;
  @Mixin ClockOption clock;

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    if (interval < 1 || crlInterval < 1) {
      throw new BadInputException("--interval must be at least 1, and so must --crl-interval.");
    }
    Keyholder service =
        Keyholder.open(own, Keyholder.Role.SERVICE, passphrase.source()::existingOf);
    Vault vault = new Vault(governance(), service.card());
    Outcomes outcomes = new Outcomes();
    PkiUpkeep upkeep = new PkiUpkeep(Duration.ofSeconds(crlInterval));
    KeyService rounds =
        new KeyService(vault, outcomes, new Overrides(clock.ignored, Set.of()), upkeep::runIfDue);
    Address address = Address.parse(listen != null ? listen : vault.address());
    try (ServicePort port = new ServicePort(address, service, vault)) {
      if (probes != null) {
        new ServiceProbes(vault, outcomes).listen(Address.parse(probes));
      }
      System.out.printf(
          "listening: the key service %s on port %d, sealed. Members run 'securekeeper unseal'.%n",
          service.name(), port.port());
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("chores", true))
          .scheduleWithFixedDelay(rounds::chores, interval, interval, TimeUnit.SECONDS);
      while (true) {
        rounds.round();
        TimeUnit.SECONDS.sleep(interval);
      }
    }
  }

  private Governance governance() throws IOException {
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      owner.requireWritable();
      return owner
          .joint()
          .orElseThrow(
              () ->
                  new BadInputException(
                      folder + " has one owner. 'share' it first, or use 'provision --watch'."))
          .governance();
    }
  }
}
