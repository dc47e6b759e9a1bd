package org.securekeeper.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.provisioning.HistoryStatus;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Show what each replica and witness says of itself. Exits with 0 if all replicas are ready. It needs no certificate. With --as it also asks the key services, which must then be ready too.")
final class StatusCommand implements Callable<Integer> {
  private static final String FULL =
      "it is full, and refuses new clients (securekeeper.maxEnclaves)";

  @Parameters(
      paramLabel = "HOST:PORT",
      split = ",",
      description = "By default, the owner's replicas, or localhost:2181.")
  List<String> addresses = new ArrayList<>();

  @Option(
      names = "--owner",
      paramLabel = "DIR",
      description = "Take the replicas and witnesses from this folder.")
  @Nullable Path owner;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Option(names = "--alive", description = "Exit with 0 if all answer, ready or not.")
  boolean aliveIsEnough;

  @Mixin MemberOptions members;

  /** What each witness has said, by its address. Each is asked once. */
  private final Map<String, HistoryStatus.Witness> witnesses = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    byte[] deployment = null;
    Meeting meeting = null;
    if (owner == null && !members.folders.isEmpty()) {
      throw new BadInputException("--as needs --owner.");
    }
    if (owner != null) {
      try (OwnerFolder folder = OwnerFolder.open(owner)) {
        deployment = folder.state().deployment();
        meeting = members.meet(folder, "", "").filter(one -> !one.present().isEmpty()).orElse(null);
        if (meeting != null) {
          meeting.remember();
        }
        addresses.addAll(addresses.isEmpty() ? folder.state().replicas().addresses() : List.of());
        ask(folder.state().witnessing().addresses(), folder.state().witnessing().term());
      }
    }
    List<ReplicaStatus> all = new ArrayList<>();
    for (String address :
        addresses.isEmpty() && meeting == null ? List.of("localhost:2181") : addresses) {
      all.add(ReplicaStatus.ask(Address.parse(address), deployment, this::witnessesOf));
    }
    List<ServiceRow> services = meeting == null ? List.of() : ServiceRow.askAll(meeting);
    System.out.println(
        json
            ? new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(meeting == null ? all : new Both(all, services))
            : replicas(all)
                + (witnesses.isEmpty() ? "" : "\n\n" + histories(all))
                + (meeting == null ? "" : "\n\n" + ServiceRow.table(services)));
    return all.stream().allMatch(status -> aliveIsEnough ? status.alive() : status.ready())
            && services.stream().allMatch(row -> aliveIsEnough ? row.alive() : row.ready())
        ? 0
        : 1;
  }

  private record Both(List<ReplicaStatus> replicas, List<ServiceRow> services) {}

  /** The owner's folder knows better than a replica who the witnesses are. */
  private List<HistoryStatus.Witness> witnessesOf(Roster roster) {
    return owner != null ? List.copyOf(witnesses.values()) : ask(roster.witnesses(), roster.term());
  }

  private List<HistoryStatus.Witness> ask(List<String> named, long term) {
    return named.stream()
        .map(
            address ->
                witnesses.computeIfAbsent(
                    address, same -> HistoryStatus.Witness.ask(address, term)))
        .toList();
  }

  private static Table replicas(List<ReplicaStatus> all) {
    Table table =
        new Table(
            "REPLICA",
            "STATE",
            "ROLE",
            "PLATFORM",
            "MEASUREMENT",
            "BUNDLE",
            "KEYS",
            "CERTIFICATE UNTIL",
            "CLIENTS",
            "");
    for (ReplicaStatus s : all) {
      table.add(
          s.replica(),
          s.ready() ? "ready" : s.alive() ? "alive" : "down",
          s.role(),
          s.platform(),
          brief(s.measurement()),
          s.serial() == 0 ? "" : s.serial(),
          s.keysInBrief(),
          s.certificateExpiry(),
          s.maxClients() > 0 ? s.clients() + "/" + s.maxClients() : "",
          s.full() ? FULL : s.problem());
    }
    return table;
  }

  private Table histories(List<ReplicaStatus> all) {
    Table table =
        new Table("HISTORY OF", "ERA", "TERM", "ENTRIES", "ANCHORED", "ZXID", "FLOOR", "ROOT", "");
    for (ReplicaStatus s : all) {
      HistoryStatus h = s.history();
      if (h != null) {
        table.add(
            "replica " + s.replica(),
            h.era(),
            h.term(),
            h.size(),
            h.anchored(),
            h.zxid(),
            h.floor(),
            "",
            "");
      }
    }
    for (HistoryStatus.Witness w : witnesses.values()) {
      String name = "witness " + w.witness();
      if (w.alive()) {
        table.add(
            name,
            w.era(),
            w.term(),
            w.size(),
            "",
            w.zxid(),
            w.floor(),
            brief(w.root()),
            w.problem());
      } else {
        table.add(name, "", "", "", "", "", "", "", w.problem());
      }
    }
    return table;
  }

  private static String brief(String hash) {
    return hash.substring(0, Math.min(16, hash.length()));
  }
}
