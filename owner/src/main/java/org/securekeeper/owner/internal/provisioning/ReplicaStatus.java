package org.securekeeper.owner.internal.provisioning;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.Readiness;
import org.securekeeper.protocol.internal.messages.HistoryReport;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.StatusReport;

/**
 * What a replica says of itself, and whether it is fit to serve. Its components are the members of
 * {@code status --json}. What is not known is empty or zero.
 *
 * @param alive whether it answers
 * @param ready whether it serves writes, with a certificate that has not expired
 * @param keys the state of each payload key, by its id
 * @param problem why it is not ready
 * @param maxClients for how many clients it has room; 0 if it is not ready, or does not say
 * @param full whether it refuses new clients. It is ready all the same, for those that it has.
 * @param history null unless the deployment is verified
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
    String problem,
    int clients,
    int maxClients,
    boolean full,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable HistoryStatus history) {
  private static final int KEY_ENTRIES_MAX = 8;

  /** An earlier release answers only after any quote that it is waiting for. */
  private static final int OCCUPANCY_MILLIS = 2000;

  /** Asks the replica. It needs no key and no certificate. */
  public static ReplicaStatus ask(Address address) {
    return ask(address, null, roster -> List.of());
  }

  /**
   * The same, where {@code witnesses} finds out what those of a verified replica say.
   *
   * @param deployment the tenant to ask about; null for a shared ensemble's replica itself
   */
  public static ReplicaStatus ask(
      Address address,
      byte @Nullable [] deployment,
      Function<Roster, List<HistoryStatus.Witness>> witnesses) {
    try (Link link = new Link(address).forDeployment(deployment)) {
      byte[] answer = link.exchange(new Request.Status().encode());
      StatusReport report = StatusReport.decode(answer);
      if (Messages.asksWhich(answer)) {
        return of(address, report, Readiness.problem(report.role(), Instant.MAX, Instant.EPOCH));
      }
      ReplicaStatus status = of(address, report, Instant.now());
      Roster roster = Roster.of(report.manifest());
      if (roster != null) {
        HistoryReport said = link.history();
        int era = report.manifest().ownership().keySet();
        status =
            status.with(
                said.problem(),
                HistoryStatus.of(era, roster.term(), said, witnesses.apply(roster)));
      }
      return status.ready() ? status.with(occupancyOver(link)) : status;
    } catch (IOException e) {
      String problem = String.valueOf(e.getMessage());
      return new ReplicaStatus(
          address.toString(),
          false,
          false,
          "",
          "",
          "",
          0,
          Map.of(),
          "",
          problem,
          0,
          0,
          false,
          null);
    }
  }

  static ReplicaStatus of(Address address, StatusReport report, Instant now) {
    boolean keyless = report.manifest().fields().length == 0 && Readiness.serves(report.role());
    return of(
        address,
        report,
        keyless
            ? "it has no keys of this tenant; run provision"
            : Readiness.problem(report.role(), report.manifest().certificateExpiry(), now));
  }

  private static ReplicaStatus of(Address address, StatusReport report, String problem) {
    Instant expiry = report.manifest().certificateExpiry();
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
        problem,
        0,
        0,
        false,
        null);
  }

  private static Occupancy occupancyOver(Link link) {
    try {
      link.waitAtMost(OCCUPANCY_MILLIS);
      return link.occupancy();
    } catch (IOException noAnswer) {
      return Occupancy.UNKNOWN;
    }
  }

  private ReplicaStatus with(Occupancy occupancy) {
    return new ReplicaStatus(
        replica,
        alive,
        ready,
        role,
        platform,
        measurement,
        serial,
        keys,
        certificateExpiry,
        problem,
        occupancy.clients(),
        occupancy.places(),
        occupancy.isFull(),
        history);
  }

  private ReplicaStatus with(String fault, HistoryStatus verified) {
    String first = ready ? fault : problem;
    return new ReplicaStatus(
        replica,
        alive,
        first.isEmpty(),
        role,
        platform,
        measurement,
        serial,
        keys,
        certificateExpiry,
        first,
        clients,
        maxClients,
        full,
        verified);
  }

  /**
   * The keys on one short line. A few are named one by one, as in {@code 1:read,2:write}, and more
   * in runs, as in {@code 1-99:read,100:write}. An owner's bundle has at most four runs, so only a
   * manifest that a host has made up is cut off.
   */
  public String keysInBrief() {
    List<Run> runs = new ArrayList<>();
    for (var key : new TreeMap<>(keys).entrySet()) {
      Run next = new Run(key.getKey(), key.getKey(), key.getValue());
      int end = runs.size() - 1;
      if (keys.size() > KEY_ENTRIES_MAX && end >= 0 && runs.get(end).leadsTo(next)) {
        runs.set(end, new Run(runs.get(end).first(), next.last(), next.state()));
      } else {
        runs.add(next);
      }
    }
    return runs.stream()
        .limit(KEY_ENTRIES_MAX)
        .map(Run::text)
        .collect(Collectors.joining(",", "", runs.size() > KEY_ENTRIES_MAX ? ",..." : ""));
  }

  /** Keys with consecutive ids and one state. */
  private record Run(int first, int last, String state) {
    boolean leadsTo(Run next) {
      return last + 1 == next.first && state.equals(next.state);
    }

    String text() {
      return first + (first == last ? "" : "-" + last) + ":" + state;
    }
  }
}
