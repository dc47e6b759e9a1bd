package org.securekeeper.cli;

import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import org.securekeeper.attest.Verified;
import org.securekeeper.owner.Delivery;
import org.securekeeper.owner.Provisioner;
import org.securekeeper.owner.State;

/** Prints what provisioning did. A failure that goes on is printed once. */
final class Outcomes implements Provisioner.Report {
  private final Map<String, String> failures = new HashMap<>();

  @Override
  public void delivered(String replica, Delivery.Receipt receipt) {
    failures.remove(replica);
    System.out.printf(
        "%s: bundle %d is in force, writing with key %d; certificate until %s%n",
        replica,
        receipt.serial(),
        receipt.writeKey(),
        receipt.expires().truncatedTo(ChronoUnit.SECONDS));
    System.out.println("  entry   " + describe(receipt.entry()));
    System.out.println("  counter " + describe(receipt.counter()));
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
      System.err.println(replica + ": not provisioned: " + Main.printable(why));
    }
  }

  /** The exit code of a command that has provisioned. */
  static int conclude(State state, Provisioner provisioner, boolean complete) {
    if (state.writeKey < state.newestKey) {
      System.err.printf(
          "Writes switch to key %d once %s can read it. Run 'provision' again then, or drop a replica with --forget.%n",
          state.newestKey, String.join(", ", provisioner.lagging()));
      return 1;
    }
    return complete ? 0 : 1;
  }
}
