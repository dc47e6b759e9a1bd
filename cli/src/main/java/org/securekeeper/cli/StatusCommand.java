package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.Manifest;
import org.securekeeper.host.Wire;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Link;
import org.securekeeper.owner.OwnerFolder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Show what each replica says of itself. Exits with 0 if all are ready. It needs no certificate.")
final class StatusCommand implements Callable<Integer> {
  /** Also the form of {@code --json}. What is not known is empty or zero. */
  record Status(
      String replica,
      boolean alive,
      boolean ready,
      String role,
      String platform,
      String measurement,
      long serial,
      Map<Integer, String> keys,
      String certificateExpiry,
      String problem) {}

  private static final List<String> SERVING =
      List.of("leader", "follower", "observer", "standalone");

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
        addresses.addAll(folder.state().replicas.keySet());
      }
    }
    List<Status> all = new ArrayList<>();
    for (String address : addresses.isEmpty() ? List.of("localhost:2181") : addresses) {
      all.add(ask(Address.parse(address)));
    }
    System.out.println(
        json
            ? new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(all)
            : table(all));
    return all.stream().allMatch(status -> aliveIsEnough ? status.alive() : status.ready()) ? 0 : 1;
  }

  private static Status ask(Address address) {
    try (Link link = new Link(address)) {
      List<byte[]> answer = link.ask(4, Wire.STATUS);
      Manifest manifest = new Manifest(answer.get(0));
      String role = word(answer.get(1));
      Instant expiry = manifest.certificateExpiry();
      String problem =
          !SERVING.contains(role)
              ? "it does not serve writes"
              : expiry.isBefore(Instant.now()) ? "its certificate has expired; run provision" : "";
      return new Status(
          address.toString(),
          true,
          problem.isEmpty(),
          role,
          word(answer.get(2)),
          HexFormat.of().formatHex(answer.get(3)),
          manifest.serial(),
          manifest.keyStates(),
          expiry.equals(Instant.EPOCH) ? "" : expiry.toString(),
          problem);
    } catch (IOException e) {
      return new Status(
          address.toString(),
          false,
          false,
          "",
          "",
          "",
          0,
          Map.of(),
          "",
          String.valueOf(e.getMessage()));
    }
  }

  private static String word(byte[] fromHost) {
    String word = new String(fromHost, UTF_8);
    return word.matches("[\\w-]{1,32}") ? word : "?";
  }

  private static String table(List<Status> all) {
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
            ""));
    for (Status s : all) {
      String keys =
          s.keys().entrySet().stream()
              .map(key -> key.getKey() + ":" + key.getValue())
              .collect(Collectors.joining(","));
      rows.add(
          List.of(
              s.replica(),
              s.ready() ? "ready" : s.alive() ? "alive" : "down",
              s.role(),
              s.platform(),
              s.measurement().substring(0, Math.min(16, s.measurement().length())),
              s.serial() == 0 ? "" : String.valueOf(s.serial()),
              keys,
              s.certificateExpiry(),
              s.problem()));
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
