package org.securekeeper.owner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.Witnessing;

/** The content of owner.json as fields to change, which {@link OwnerFolder#save} then writes. */
@Deprecated
public final class State {
  /** One key of a client. */
  public record Client(String name, String keyHash, long expires, boolean revoked) {}

  /** A replica, and the last bundle that it confirmed. */
  public static final class Replica {
    public Set<String> names = new TreeSet<>();
    public long serial;
    public byte[] manifestHash = new byte[0];
    public long generation;
    public int newestKey;
    public long renewAt;

    Replicas.Replica target() {
      return new Replicas.Replica(names, serial, manifestHash, generation, newestKey, renewAt);
    }

    void become(Replicas.Replica target) {
      names.addAll(target.names());
      serial = target.serial();
      manifestHash = target.manifestHash();
      generation = target.generation();
      newestKey = target.newestKey();
      renewAt = target.renewAt();
    }
  }

  public int format = 1;
  public byte[] owners = new byte[0];
  public boolean insecurePlatform;
  public byte[] serverCa = new byte[0];
  public List<byte[]> clientCas = new ArrayList<>();
  public Set<String> measurements = new LinkedHashSet<>();
  public List<Client> clients = new ArrayList<>();
  public Map<String, String> settings = new LinkedHashMap<>();
  public @Nullable String policy;
  public List<Integer> firstKeys = new ArrayList<>(List.of(1));
  public byte[] laterServerCaKey = new byte[0];
  public int writeKey = 1;
  public int newestKey = 1;
  public long serial;
  public long generation = 1;
  public Map<String, Replica> replicas = new LinkedHashMap<>();
  private Journal journal = Journal.NONE;
  private Witnessing witnessing = Witnessing.NONE;
  private ClientPki pki = ClientPki.NONE;
  private byte[] chainedCa = new byte[0];
  private List<byte[]> chain = List.of();

  public byte[] deployment() {
    return target().deployment();
  }

  public int keySet() {
    return target().keys().keySet();
  }

  public void replaceAllKeys() {
    become(target().withNewKeySet());
  }

  public void stageNewKey() {
    become(target().withNewKey());
  }

  /** These fields as they are now. */
  public OwnerState target() {
    Map<String, Replicas.Replica> byAddress = new LinkedHashMap<>();
    replicas.forEach((address, replica) -> byAddress.put(address, replica.target()));
    return new OwnerState(
        new Charter(owners, insecurePlatform, clientCas, measurements, settings, policy, pki),
        new org.securekeeper.owner.internal.state.ServerCa(
            serverCa, laterServerCaKey, Arrays.equals(serverCa, chainedCa) ? chain : List.of()),
        new KeyRing(firstKeys, writeKey, newestKey),
        new org.securekeeper.owner.internal.state.Clients(
            clients.stream()
                .map(
                    c ->
                        new org.securekeeper.owner.internal.state.Clients.Client(
                            c.name, c.keyHash, c.expires, c.revoked))
                .toList()),
        new Replicas(serial, generation, byAddress),
        journal,
        witnessing);
  }

  /**
   * Takes over a state that only adds to this one. Each collection and replica stays the same
   * object, since the program may hold it, or be in a loop over it.
   */
  void become(OwnerState target) {
    witnessing = target.witnessing();
    owners = target.charter().owners();
    insecurePlatform = target.charter().insecurePlatform();
    policy = target.charter().policy();
    serverCa = target.serverCa().certificate();
    laterServerCaKey = target.serverCa().wrappedKey();
    writeKey = target.keys().writeKey();
    newestKey = target.keys().newestKey();
    serial = target.replicas().serial();
    generation = target.replicas().generation();
    journal = target.journal();
    pki = target.charter().pki();
    chainedCa = serverCa;
    chain = target.serverCa().chain();
    fill(clientCas, target.charter().clientCas());
    fill(firstKeys, target.keys().firstKeys());
    fill(
        clients,
        target.clients().all().stream()
            .map(c -> new Client(c.name(), c.keyHash(), c.expires(), c.revoked()))
            .toList());
    measurements.addAll(target.charter().measurements());
    settings.putAll(target.charter().settings());
    target
        .replicas()
        .byAddress()
        .forEach(
            (at, replica) -> replicas.computeIfAbsent(at, key -> new Replica()).become(replica));
  }

  private static <T> void fill(List<T> list, List<T> values) {
    for (int i = 0; i < values.size(); i++) {
      if (i == list.size()) {
        list.add(values.get(i));
      } else if (!list.get(i).equals(values.get(i))) {
        list.set(i, values.get(i));
      }
    }
  }
}
