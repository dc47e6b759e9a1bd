package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Map;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.Readiness;
import org.securekeeper.protocol.internal.messages.StatusReport;

/**
 * What a replica says of itself, and whether it is fit to serve. Its components are the members of
 * {@code status --json}. What is not known is empty or zero.
 *
 * @param alive whether it answers
 * @param ready whether it serves writes, with a certificate that has not expired
 * @param keys the state of each payload key, by its id
 * @param problem why it is not ready
 */
public record ReplicaStatus(
    String replica,
    boolean alive,
    boolean ready,
    String role,
    String platform,
    String measurement,
    long serial,
    Map<Integer, String> keys,
    String certificateExpiry,
    String problem) {
  /** Asks the replica. It needs no key and no certificate. */
  public static ReplicaStatus ask(Address address) {
    try (Link link = new Link(address)) {
      return of(address, link.status(), Instant.now());
    } catch (IOException e) {
      String problem = String.valueOf(e.getMessage());
      return new ReplicaStatus(
          address.toString(), false, false, "", "", "", 0, Map.of(), "", problem);
    }
  }

  static ReplicaStatus of(Address address, StatusReport report, Instant now) {
    Instant expiry = report.manifest().certificateExpiry();
    String problem = Readiness.problem(report.role(), expiry, now);
    return new ReplicaStatus(
        address.toString(),
        true,
        problem.isEmpty(),
        report.role(),
        report.platform(),
        HexFormat.of().formatHex(report.measurement()),
        report.manifest().serial(),
        report.manifest().keyStates(),
        expiry.equals(Instant.EPOCH) ? "" : expiry.toString(),
        problem);
  }
}
