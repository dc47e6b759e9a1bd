package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.charter.Clauses;
import org.securekeeper.owner.internal.charter.StateClauses;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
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
  @Mixin ClockOption clock;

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
      names = "--replace",
      paramLabel = "HOST:PORT",
      description = "A replica that you have moved to another machine. It is pinned to that one.")
  List<String> replaced = new ArrayList<>();

  @Option(
      names = "--pin",
      paramLabel = "HOST:PORT=MACHINE",
      description = "Pin a replica to a machine whose id you know, before any key is sent.")
  Map<String, String> pins = new LinkedHashMap<>();

  @Option(
      names = "--watch",
      description =
          "Go on: renew certificates, deliver changes and new CRLs, and provision replicas that come back empty.")
  boolean watch;

  @Option(
      names = "--interval",
      defaultValue = "10",
      paramLabel = "SECONDS",
      description = "Between the looks of --watch. Default: 10.")
  int interval;

  @Option(
      names = "--crl-interval",
      defaultValue = "300",
      paramLabel = "SECONDS",
      description = "Between two readings of the CRLs by --watch. Default: 300.")
  int crlInterval;

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    if (interval < 1 || crlInterval < 1) {
      throw new BadInputException("--interval must be at least 1, and so must --crl-interval.");
    }
    Outcomes outcomes = new Outcomes();
    PkiUpkeep upkeep = new PkiUpkeep(Duration.ofSeconds(crlInterval));
    Secrets secrets;
    try (OwnerFolder owner = options.openCurrent()) {
      owner.requireWritable();
      OwnerState state = owner.state();
      for (String address : forgotten) {
        state = state.forgetting(address);
      }
      Set<String> replicas = chosen(state);
      state = pinned(state.admitting(replicas, names));
      if (replicas.isEmpty() && forgotten.isEmpty()) {
        throw new BadInputException("No replica is known yet. Name each by its HOST:PORT.");
      }
      boolean shared = owner.joint().isPresent();
      if (shared) {
        propose(options.meeting(owner), state);
      }
      secrets = options.secrets(owner);
      owner.save(shared ? owner.state() : watch ? watched(state) : state);
      if (!forgotten.isEmpty()) {
        Outcomes.mentionFormerMachine();
      }
      boolean fresh = upkeep.runIfDue(owner, secrets);
      var overrides = new Overrides(clock.ignored, shared ? Set.of() : normal(replaced));
      boolean complete =
          new Provisioner(Delivery.of(owner, secrets).with(overrides), outcomes)
              .provision(replicas, false, PATIENCE);
      int code = Outcomes.conclude(owner.state(), complete && fresh);
      if (!watch) {
        return code;
      }
    }
    var unattended = new Overrides(clock.ignored, Set.of());
    while (true) {
      TimeUnit.SECONDS.sleep(interval);
      try (OwnerFolder owner = options.openCurrent()) { // anew, so that others get their turn
        upkeep.runIfDue(owner, secrets);
        new Provisioner(Delivery.of(owner, secrets).with(unattended), outcomes)
            .provision(owner.state().replicas().addresses(), true, Duration.ZERO);
      }
    }
  }

  /** Which machines get keys is for the charter to say. */
  private void propose(Meeting meeting, OwnerState state)
      throws IOException, GeneralSecurityException {
    if (watch) {
      throw new BadInputException(
          "In a shared folder, the key service does what --watch does. Run 'securekeeper serve'.");
    }
    Clauses next = meeting.store().draft(state);
    int number = meeting.store().chain().number() + 1;
    for (String address : normal(pins.keySet())) {
      next = StateClauses.pinning(next, address, state.journal().machines().get(address), number);
    }
    for (String address : normal(replaced)) {
      next = StateClauses.pinning(next, address, null, number);
    }
    Motions.propose(
        meeting,
        next,
        "Then a key service sends the keys, or 'provision' without further arguments does.");
  }

  private OwnerState pinned(OwnerState state) throws IOException {
    OwnerState next = state;
    for (var pin : pins.entrySet()) {
      Address address = Address.parse(pin.getKey());
      String machine = pin.getValue().strip().toLowerCase(Locale.ROOT);
      if (!machine.matches("sgx:[0-9a-f]{32}|key:[0-9a-f]{64}")) {
        throw new BadInputException("A machine is sgx: and 32 hex digits, or key: and 64.");
      }
      if (!normal(state.replicas().addresses()).contains(address.toString())) {
        throw new BadInputException(address + " is not one of the replicas.");
      }
      if (normal(replaced).contains(address.toString())) {
        throw new BadInputException("Give either --pin or --replace for " + address + ".");
      }
      next = next.pinning(address, machine);
    }
    return next;
  }

  private static OwnerState watched(OwnerState state) throws IOException {
    OwnerState next = state.watched();
    if (!next.charter().hasRulesOf(state.charter())) {
      System.out.printf(
          "Set certificateDays=%d, since --watch renews certificates. Keep it running, or raise that setting.%n",
          next.charter().certificateLifetime().toDays());
    }
    return next;
  }

  /** The replicas that were named, or else all that are known; and those to replace. */
  private Set<String> chosen(OwnerState state) throws IOException {
    Set<String> known = normal(state.replicas().addresses());
    Set<String> replicas = addresses.isEmpty() ? known : normal(addresses);
    for (String address : normal(replaced)) {
      if (!known.contains(address) && !replicas.contains(address)) {
        throw new BadInputException(address + " is not one of the replicas " + known + ".");
      }
      replicas.add(address);
    }
    return replicas;
  }

  static Set<String> normal(Collection<String> addresses) throws IOException {
    Set<String> normal = new LinkedHashSet<>();
    for (String address : addresses) {
      normal.add(Address.parse(address).toString());
    }
    return normal;
  }
}
