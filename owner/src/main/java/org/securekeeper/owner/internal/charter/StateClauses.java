package org.securekeeper.owner.internal.charter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.protocol.internal.Sha256;

/** Translates between the decisions in an owner's state and a charter's clauses. */
public final class StateClauses {
  private static final String INSECURE = "any, even without SGX hardware";
  private static final String UNPINNED = "the first that answers from charter ";

  private StateClauses() {}

  /** The first charter. */
  static Clauses founding(OwnerState state, Council council)
      throws IOException, GeneralSecurityException {
    return Grant.certified(
        with(CouncilClauses.with(Clauses.NONE, council), state, 1), state.clients());
  }

  /**
   * With what {@code state} has decided, as charter {@code number} would say it. Clients stay as
   * they are, and so do the pins of replicas that {@code clauses} has.
   */
  public static Clauses with(Clauses clauses, OwnerState state, int number) throws IOException {
    Charter charter = state.charter();
    ServerCa serverCa = state.serverCa();
    Witnessing witnessing = state.witnessing();
    Map<String, List<String>> crls = new LinkedHashMap<>();
    charter
        .pki()
        .crls()
        .forEach(crl -> crls.put(crl.location(), headed("followed", encoded(crl.issuers()))));
    return withReplicas(clauses, state, number)
        .with(Clause.OWNERS, List.of(Clauses.encode(charter.owners())))
        .with(Clause.PLATFORM, List.of(charter.insecurePlatform() ? INSECURE : "SGX hardware"))
        .with(Clause.MEASUREMENT, each(charter.measurements(), one -> one, one -> "approved"))
        .with(
            Clause.SETTING,
            each(charter.settings().entrySet(), Map.Entry::getKey, Map.Entry::getValue))
        .with(
            Clause.POLICY,
            charter.policy() == null ? List.of() : List.of(charter.policy().split("\n", -1)))
        .with(Clause.CLIENT_CA, byHash(charter.clientCas()))
        .with(Clause.CLIENT_CA_KEY, byHash(charter.pki().issuerKeys()))
        .with(Clause.CRL, crls)
        .with(Clause.SERVER_CA, encoded(List.of(serverCa.certificate(), serverCa.wrappedKey())))
        .with(Clause.SERVER_CA_CHAIN, encoded(serverCa.chain()))
        .with(Clause.KEY_SETS, state.keys().firstKeys().stream().map(String::valueOf).toList())
        .with(Clause.WITNESSES, witnessing.addresses())
        .with(
            Clause.HISTORY,
            witnessing.term() == 0
                ? List.of()
                : List.of(new String(Documents.compact(witnessing.asDecided()), UTF_8)));
  }

  private static Clauses withReplicas(Clauses clauses, OwnerState state, int number)
      throws IOException {
    Map<String, List<String>> replicas = new LinkedHashMap<>();
    Map<String, List<String>> machines = new LinkedHashMap<>();
    for (var replica : state.replicas().byAddress().entrySet()) {
      String address = Address.parse(replica.getKey()).toString();
      replicas.put(replica.getKey(), headed("admitted", replica.getValue().names()));
      machines.put(
          address,
          clauses
              .all(Clause.MACHINE)
              .getOrDefault(address, pin(state.journal().machines().get(address), number)));
    }
    return clauses.with(Clause.REPLICA, replicas).with(Clause.MACHINE, machines);
  }

  /** {@code machine} is null to pin the first that answers under charter {@code number}. */
  public static Clauses pinning(
      Clauses clauses, String address, @Nullable String machine, int number) {
    return clauses.with(Clause.MACHINE, address, pin(machine, number));
  }

  private static List<String> pin(@Nullable String machine, int number) {
    return List.of(machine == null ? UNPINNED + number : machine);
  }

  private static <T> Map<String, List<String>> each(
      Collection<T> items, Function<T, String> subject, Function<T, String> line) {
    Map<String, List<String>> all = new LinkedHashMap<>();
    items.forEach(item -> all.put(subject.apply(item), List.of(line.apply(item))));
    return all;
  }

  private static Map<String, List<String>> byHash(List<byte[]> items) {
    return each(items, one -> "sha256:" + Sha256.hex(one), Clauses::encode);
  }

  private static List<String> headed(String first, Collection<String> rest) {
    return Stream.concat(Stream.of(first), rest.stream()).toList();
  }

  private static List<String> encoded(List<byte[]> items) {
    return items.stream().map(Clauses::encode).toList();
  }

  /** A state that has these decisions and {@code revoked}, and has never provisioned. */
  static OwnerState stateIn(Clauses clauses, List<Clients.Client> revoked, boolean revokesCas)
      throws IOException {
    List<byte[]> serverCa = decoded(clauses.lines(Clause.SERVER_CA), 0);
    List<Integer> firstKeys =
        clauses.lines(Clause.KEY_SETS).stream().map(Integer::valueOf).toList();
    int first = firstKeys.get(firstKeys.size() - 1);
    List<String> history = clauses.lines(Clause.HISTORY);
    OwnerState state =
        new OwnerState(
            charterIn(clauses, revokesCas),
            new ServerCa(
                serverCa.get(0),
                serverCa.get(1),
                decoded(clauses.lines(Clause.SERVER_CA_CHAIN), 0)),
            new KeyRing(firstKeys, first, first),
            Grant.clientsIn(clauses).joining(revoked),
            replicasIn(clauses),
            Journal.NONE,
            history.isEmpty()
                ? Witnessing.NONE
                : Json.MAPPER.readValue(history.get(0), Witnessing.class));
    for (var machine : clauses.all(Clause.MACHINE).entrySet()) {
      String line = machine.getValue().get(0);
      state =
          line.startsWith(UNPINNED) ? state : state.pinning(Address.parse(machine.getKey()), line);
    }
    return state;
  }

  static boolean isInsecure(Clauses clauses) {
    return clauses.lines(Clause.PLATFORM).equals(List.of(INSECURE));
  }

  /** By address, the charter from which the first machine that answers counts. */
  static Map<String, Integer> unpinnedIn(Clauses clauses) {
    Map<String, Integer> all = new HashMap<>();
    clauses
        .all(Clause.MACHINE)
        .forEach(
            (address, lines) -> {
              if (lines.get(0).startsWith(UNPINNED)) {
                all.put(address, Integer.valueOf(lines.get(0).substring(UNPINNED.length())));
              }
            });
    return all;
  }

  private static Charter charterIn(Clauses clauses, boolean revokesCas) {
    Map<String, String> settings = new LinkedHashMap<>();
    clauses.all(Clause.SETTING).forEach((name, lines) -> settings.put(name, lines.get(0)));
    List<CrlSource> crls = new ArrayList<>();
    clauses
        .all(Clause.CRL)
        .forEach(
            (location, lines) -> crls.add(new CrlSource(location, decoded(lines, 1), List.of())));
    List<String> policy = clauses.lines(Clause.POLICY);
    return new Charter(
        Clauses.decode(clauses.lines(Clause.OWNERS).get(0)),
        isInsecure(clauses),
        firstLines(clauses, Clause.CLIENT_CA),
        clauses.all(Clause.MEASUREMENT).keySet(),
        settings,
        policy.isEmpty() ? null : String.join("\n", policy),
        new ClientPki(firstLines(clauses, Clause.CLIENT_CA_KEY), crls, revokesCas));
  }

  private static Replicas replicasIn(Clauses clauses) {
    Map<String, Replicas.Replica> all = new LinkedHashMap<>();
    clauses
        .all(Clause.REPLICA)
        .forEach(
            (address, lines) ->
                all.put(
                    address,
                    Replicas.Replica.NEW.named(Set.copyOf(lines.subList(1, lines.size())))));
    return new Replicas(0, Replicas.NONE.generation(), all);
  }

  private static List<byte[]> firstLines(Clauses clauses, Clause kind) {
    return clauses.all(kind).values().stream().map(lines -> Clauses.decode(lines.get(0))).toList();
  }

  private static List<byte[]> decoded(List<String> lines, int skipped) {
    return lines.stream().skip(skipped).map(Clauses::decode).toList();
  }
}
