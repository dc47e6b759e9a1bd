package org.securekeeper.owner.internal.folder;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.files.Json;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Journal;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.owner.internal.state.Witnessing;

/**
 * The members of owner.json. One that the file lacks has the value given here. A file has a later
 * format only while it needs a member of that format, so that an earlier release opens every folder
 * that it can honour, and no other.
 */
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

  private static final int FORMAT_WITH_PKI = 2;
  private static final int FORMAT_WITH_WITNESSES = 3;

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

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable ClientPki clientPki;

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  @JsonSetter(nulls = Nulls.FAIL)
  public List<byte[]> serverChain = List.of();

  @JsonInclude(JsonInclude.Include.NON_NULL)
  public @Nullable Witnessing witnessing;

  /** A failure names {@code file}. */
  static OwnerState decode(byte[] json, Object file, Journal journal) throws IOException {
    StateFile stored = Json.parse(json, file, StateFile.class, FORMAT_WITH_WITNESSES);
    Map<String, Replicas.Replica> replicas = new LinkedHashMap<>();
    stored.replicas.forEach((address, replica) -> replicas.put(address, replica.decode()));
    return new OwnerState(
        new Charter(
            stored.owners,
            stored.insecurePlatform,
            stored.clientCas,
            stored.measurements,
            stored.settings,
            stored.policy,
            Objects.requireNonNullElse(stored.clientPki, ClientPki.NONE)),
        new ServerCa(stored.serverCa, stored.laterServerCaKey, stored.serverChain),
        new KeyRing(stored.firstKeys, stored.writeKey, stored.newestKey),
        new Clients(stored.clients),
        new Replicas(stored.serial, stored.generation, replicas),
        journal,
        Objects.requireNonNullElse(stored.witnessing, Witnessing.NONE));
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
    stored.serverChain = state.serverCa().chain();
    ClientPki pki = state.charter().pki();
    stored.clientPki = pki.equals(ClientPki.NONE) ? null : pki;
    if (stored.clientPki != null || !stored.serverChain.isEmpty()) {
      stored.format = FORMAT_WITH_PKI;
    }
    if (state.witnessing().term() > 0) {
      stored.witnessing = state.witnessing();
      stored.format = FORMAT_WITH_WITNESSES;
    }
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
