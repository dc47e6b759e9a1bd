package org.securekeeper.owner.internal.folder;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.ServerCa;

/** The members of owner.json, format 1. One that the file lacks has the value given here. */
final class StateFile {
  /** The members of one replica. */
  static final class Replica {
    public Set<String> names = Set.of();
    public long serial;
    public byte[] manifestHash = new byte[0];
    public long generation;
    public int newestKey;
    public long renewAt;

    Replicas.Replica decode() {
      return new Replicas.Replica(names, serial, manifestHash, generation, newestKey, renewAt);
    }
  }

  public int format = Json.FORMAT;
  public byte[] owners = new byte[0];
  public boolean insecurePlatform;
  public byte[] serverCa = new byte[0];
  public List<byte[]> clientCas = List.of();
  public Set<String> measurements = Set.of();
  public List<Clients.Client> clients = List.of();
  public Map<String, String> settings = Map.of();
  public @Nullable String policy;
  public List<Integer> firstKeys = KeyRing.FIRST.firstKeys();
  public byte[] laterServerCaKey = new byte[0];
  public int writeKey = KeyRing.FIRST.writeKey();
  public int newestKey = KeyRing.FIRST.newestKey();
  public long serial;
  public long generation = Replicas.NONE.generation();
  public Map<String, Replica> replicas = new LinkedHashMap<>();

  /** A failure names {@code file}. */
  static OwnerState decode(byte[] json, Object file, Journal journal) throws IOException {
    StateFile stored = Json.parse(json, file, StateFile.class);
    Map<String, Replicas.Replica> replicas = new LinkedHashMap<>();
    stored.replicas.forEach((address, replica) -> replicas.put(address, replica.decode()));
    return new OwnerState(
        new Charter(
            stored.owners,
            stored.insecurePlatform,
            stored.clientCas,
            stored.measurements,
            stored.settings,
            stored.policy),
        new ServerCa(stored.serverCa, stored.laterServerCaKey),
        new KeyRing(stored.firstKeys, stored.writeKey, stored.newestKey),
        new Clients(stored.clients),
        new Replicas(stored.serial, stored.generation, replicas),
        journal);
  }

  static byte[] encode(OwnerState state) throws IOException {
    StateFile stored = new StateFile();
    stored.owners = state.charter().owners();
    stored.insecurePlatform = state.charter().insecurePlatform();
    stored.clientCas = state.charter().clientCas();
    stored.measurements = state.charter().measurements();
    stored.settings = state.charter().settings();
    stored.policy = state.charter().policy();
    stored.serverCa = state.serverCa().certificate();
    stored.laterServerCaKey = state.serverCa().wrappedKey();
    stored.firstKeys = state.keys().firstKeys();
    stored.writeKey = state.keys().writeKey();
    stored.newestKey = state.keys().newestKey();
    stored.clients = state.clients().all();
    stored.serial = state.replicas().serial();
    stored.generation = state.replicas().generation();
    state.replicas().byAddress().forEach((at, replica) -> stored.replicas.put(at, encode(replica)));
    return Json.MAPPER.writeValueAsBytes(stored);
  }

  private static Replica encode(Replicas.Replica replica) {
    Replica stored = new Replica();
    stored.names = replica.names();
    stored.serial = replica.serial();
    stored.manifestHash = replica.manifestHash();
    stored.generation = replica.generation();
    stored.newestKey = replica.newestKey();
    stored.renewAt = replica.renewAt();
    return stored;
  }
}
