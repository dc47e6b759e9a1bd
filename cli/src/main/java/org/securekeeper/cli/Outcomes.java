package org.securekeeper.cli;

import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.EnclaveKind;

/** Prints what provisioning did. A failure that goes on is printed once. Any thread may use it. */
final class Outcomes implements Provisioner.Report {
  private static final String FLOOR = "floor";

  private final Map<String, String> failures = new ConcurrentHashMap<>();
  private final AtomicLong deliveries = new AtomicLong();

  long deliveries() {
    return deliveries.get();
  }

  @Override
  public void delivered(String replica, Delivery.Receipt receipt) {
    failures.remove(replica);
    deliveries.incrementAndGet();
    System.out.printf(
        "%s: bundle %d is in force, writing with key %d; certificate until %s%n",
        replica,
        receipt.confirmed().serial(),
        receipt.writeKey(),
        receipt.expires().truncatedTo(ChronoUnit.SECONDS));
    for (EnclaveKind kind : EnclaveKind.values()) {
      String name = kind.name().toLowerCase(Locale.ROOT);
      System.out.printf("  %-7s %s%n", name, describe(receipt.enclaves().get(kind)));
    }
    if (receipt.machine() == null) {
      System.out.println("  machine not pinned, until this replica is upgraded");
    }
  }

  @Override
  public void pinned(String replica, String machine, boolean hadAnother) {
    System.out.println(replica + ": pinned to the machine " + machine);
    if (hadAnother) {
      mentionFormerMachine();
    }
  }

  static void mentionFormerMachine() {
    System.out.println(
        "A former machine can still open the keys that it had. If it may fall into the wrong hands, run 'rekey --new-server-ca'.");
  }

  private static String describe(Verified enclave) {
    String trust =
        enclave.tcb() == null
            ? "INSECURE: no proof"
            : "TCB "
                + enclave.tcb()
                + (enclave.advisories().isEmpty() ? "" : " " + enclave.advisories());
    return "%s on %s, %s%s"
        .formatted(
            enclave.measurement(), enclave.platform(), trust, enclave.debug() ? ", DEBUG" : "");
  }

  @Override
  public void failed(String replica, String why) {
    if (!why.equals(failures.put(replica, why))) {
      System.err.println(replica + ": not provisioned: " + Terminal.printable(why));
    }
  }

  @Override
  public void unseeded(String witness, String why) {
    if (!why.equals(failures.put(witness, why))) {
      System.err.println(
          witness + ": this witness is not in the new term yet: " + Terminal.printable(why));
    }
  }

  @Override
  public void floorRaised(int floor) {
    failures.remove(FLOOR);
    System.out.println("The witnesses report floor " + floor + ": no older bundle can be used.");
  }

  @Override
  public void floorNotRaised(String why) {
    if (!why.equals(failures.put(FLOOR, why))) {
      System.err.println(
          "The floor is not raised, so older bundles can still be used: "
              + Terminal.printable(why)
              + ". Run 'provision' again. If a host withholds it, run 'witness demand'.");
    }
  }

  /** The exit code of a command that has provisioned. */
  static int conclude(OwnerState state, boolean complete) {
    if (state.keys().isRotating()) {
      System.err.printf(
          "Writes switch to key %d once %s can read it. Run 'provision' again then, or drop a replica with --forget.%n",
          state.keys().newestKey(), String.join(", ", state.lagging()));
      return 1;
    }
    return complete ? 0 : 1;
  }
}
