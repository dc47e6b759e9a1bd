package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.OwnerFolder;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.State;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "provision",
    description = "Attest replicas, and give them their keys and certificates.")
final class ProvisionCommand implements Callable<Integer> {
  static final Duration PATIENCE = Duration.ofSeconds(2);

  @Mixin OwnerOptions options;

  @Parameters(
      paramLabel = "HOST:PORT",
      split = ",",
      description = "Client ports. By default, all that were named before.")
  List<String> addresses = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "HOST",
      description = "Another name for the certificates of these replicas.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--forget",
      paramLabel = "HOST:PORT",
      description = "A replica that is gone for good.")
  List<String> forgotten = new ArrayList<>();

  @Option(
      names = "--watch",
      description =
          "Go on: renew certificates, deliver changes, and provision replicas that come back empty.")
  boolean watch;

  @Option(
      names = "--interval",
      defaultValue = "10",
      paramLabel = "SECONDS",
      description = "Between the looks of --watch. Default: 10.")
  int interval;

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    if (interval < 1) {
      throw new IOException("--interval must be at least 1.");
    }
    Outcomes outcomes = new Outcomes();
    Secrets secrets;
    try (OwnerFolder owner = options.open()) {
      Set<String> replicas = remember(owner.state());
      secrets = owner.secrets(options::passphrase);
      owner.save();
      Provisioner provisioner = new Provisioner(Delivery.of(owner, secrets), outcomes);
      int code =
          Outcomes.conclude(
              owner.state(), provisioner, provisioner.provision(replicas, false, PATIENCE));
      if (!watch) {
        return code;
      }
    }
    while (true) {
      TimeUnit.SECONDS.sleep(interval);
      try (OwnerFolder owner = options.open()) { // anew, so that other commands get their turn
        new Provisioner(Delivery.of(owner, secrets), outcomes)
            .provision(owner.state().replicas.keySet(), true, Duration.ZERO);
      }
    }
  }

  /** Returns the replicas to provision. */
  private Set<String> remember(State state) throws IOException {
    for (String address : forgotten) {
      if (state.replicas.remove(Address.parse(address).toString()) == null) {
        throw new IOException(
            address + " is not one of the replicas " + state.replicas.keySet() + ".");
      }
    }
    for (String name : names) {
      if (!Address.isName(name)) {
        throw new IOException("\"" + name + "\" is neither a DNS name nor an IP address.");
      }
    }
    Set<String> replicas =
        new LinkedHashSet<>(addresses.isEmpty() ? state.replicas.keySet() : Set.of());
    for (String address : addresses) {
      replicas.add(Address.parse(address).toString());
    }
    if (replicas.isEmpty() && forgotten.isEmpty()) {
      throw new IOException("No replica is known yet. Name each by its HOST:PORT.");
    }
    replicas.forEach(
        r -> state.replicas.computeIfAbsent(r, key -> new State.Replica()).names.addAll(names));
    return replicas;
  }
}
