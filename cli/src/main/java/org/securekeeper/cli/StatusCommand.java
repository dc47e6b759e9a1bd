package org.securekeeper.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Show what each replica says of itself. Exits with 0 if all are ready. It needs no certificate.")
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
      description = "Take the replicas from this folder.")
  @Nullable Path owner;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Option(names = "--alive", description = "Exit with 0 if all answer, ready or not.")
  boolean aliveIsEnough;

  @Override
  public Integer call() throws IOException {
    if (addresses.isEmpty() && owner != null) {
      try (OwnerFolder folder = OwnerFolder.open(owner)) {
        addresses.addAll(folder.state().replicas().addresses());
      }
    }
    List<ReplicaStatus> all = new ArrayList<>();
    for (String address : addresses.isEmpty() ? List.of("localhost:2181") : addresses) {
      all.add(ReplicaStatus.ask(Address.parse(address)));
    }
    System.out.println(
        json
            ? new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(all)
            : table(all));
    return all.stream().allMatch(status -> aliveIsEnough ? status.alive() : status.ready()) ? 0 : 1;
  }

  private static String table(List<ReplicaStatus> all) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "REPLICA",
            "STATE",
            "ROLE",
            "PLATFORM",
            "MEASUREMENT",
            "BUNDLE",
            "KEYS",
            "CERTIFICATE UNTIL",
            "CLIENTS",
            ""));
    for (ReplicaStatus s : all) {
      rows.add(
          List.of(
              s.replica(),
              s.ready() ? "ready" : s.alive() ? "alive" : "down",
              s.role(),
              s.platform(),
              s.measurement().substring(0, Math.min(16, s.measurement().length())),
              s.serial() == 0 ? "" : String.valueOf(s.serial()),
              s.keysInBrief(),
              s.certificateExpiry(),
              s.maxClients() > 0 ? s.clients() + "/" + s.maxClients() : "",
              s.full() ? FULL : s.problem()));
    }
    StringBuilder format = new StringBuilder();
    for (int column = 0; column < rows.get(0).size(); column++) {
      int at = column;
      format
          .append("%-")
          .append(rows.stream().mapToInt(row -> row.get(at).length()).max().orElse(0) + 2)
          .append('s');
    }
    return rows.stream()
        .map(row -> format.toString().formatted(row.toArray()).stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
