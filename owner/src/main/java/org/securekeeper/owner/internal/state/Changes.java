package org.securekeeper.owner.internal.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.securekeeper.protocol.internal.Sha256;

/** Tells in words how two states of one deployment differ. It shows no secret. */
public final class Changes {
  /** How many new clients are named, and how many revoked ones. The rest are counted. */
  private static final int NAMED_MAX = 20;

  private Changes() {}

  /** A line for each difference, but only so many for clients. */
  public static List<String> between(OwnerState before, OwnerState after) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "bundle: %d, was %d".formatted(after.replicas().serial(), before.replicas().serial()));
    lines.add(
        "newest key: %d, was %d".formatted(after.keys().newestKey(), before.keys().newestKey()));
    if (!after.keys().firstKeys().equals(before.keys().firstKeys())) {
      lines.add(
          "key set: %d, from key %d"
              .formatted(after.keys().keySet(), Collections.max(after.keys().firstKeys())));
    }
    if (!Arrays.equals(after.serverCa().certificate(), before.serverCa().certificate())) {
      lines.add("server CA: replaced");
    }
    if (!hashes(after.serverCa().chain()).equals(hashes(before.serverCa().chain()))) {
      lines.add("server CA's chain: " + (after.serverCa().chain().isEmpty() ? "removed" : "new"));
    }
    lines.addAll(inDecisions(before, after));
    return lines;
  }

  /** A line for each thing that {@code state} has decided, but only so many for clients. */
  public static List<String> of(OwnerState state) {
    Charter has = state.charter();
    var nothing =
        new Charter(has.owners(), has.insecurePlatform(), List.of(), Set.of(), Map.of(), null);
    return inDecisions(
        new OwnerState(nothing, state.serverCa(), state.keys(), Clients.NONE, Replicas.NONE),
        state);
  }

  private static List<String> inDecisions(OwnerState before, OwnerState after) {
    List<String> lines = new ArrayList<>();
    addClients(lines, added(before.clients().all(), after.clients().all()));
    addCharter(lines, before.charter(), after.charter());
    addBothWays(lines, "replica", before.replicas().addresses(), after.replicas().addresses());
    addBothWays(lines, "witness", before.witnessing().addresses(), after.witnessing().addresses());
    for (var pin :
        added(before.journal().machines().entrySet(), after.journal().machines().entrySet())) {
      lines.add("pinned: " + pin.getKey() + " to " + pin.getValue());
    }
    return lines;
  }

  private static void addClients(List<String> lines, List<Clients.Client> clients) {
    Map<String, Integer> counts = new TreeMap<>();
    for (Clients.Client client : clients) {
      String label = client.revoked() ? "revoked: " : "client: ";
      if (counts.merge(label, 1, Integer::sum) <= NAMED_MAX) {
        lines.add(label + client.name());
      }
    }
    counts.forEach(
        (label, count) -> {
          if (count > NAMED_MAX) {
            lines.add(label + "and %,d more".formatted(count - NAMED_MAX));
          }
        });
  }

  private static void addCharter(List<String> lines, Charter before, Charter after) {
    if (!Objects.equals(before.policy(), after.policy())) {
      lines.add(
          after.policy() == null
              ? "policy: removed"
              : before.policy() == null ? "policy: added" : "policy: replaced");
    }
    for (Setting setting : Setting.values()) {
      if (!before.get(setting).equals(after.get(setting))) {
        lines.add("setting: " + setting + "=" + setting.masked(after.get(setting)));
      }
    }
    if (before.insecurePlatform() != after.insecurePlatform()) {
      lines.add("platform: hardware only");
    }
    addBothWays(lines, "client CA", hashes(before.clientCas()), hashes(after.clientCas()));
    addBothWays(lines, "CRL", before.pki().locations(), after.pki().locations());
    addBothWays(lines, "measurement", before.measurements(), after.measurements());
  }

  private static Set<String> hashes(List<byte[]> certificates) {
    return certificates.stream().map(ca -> "sha256:" + Sha256.hex(ca)).collect(Collectors.toSet());
  }

  private static void addBothWays(
      List<String> lines, String what, Collection<String> before, Collection<String> after) {
    added(before, after).forEach(item -> lines.add(what + " added: " + item));
    added(after, before).forEach(item -> lines.add(what + " removed: " + item));
  }

  private static <T> List<T> added(Collection<T> from, Collection<T> to) {
    Set<T> known = new HashSet<>(from);
    return to.stream().filter(item -> !known.contains(item)).toList();
  }
}
