package org.securekeeper.owner.internal.provisioning;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.witness.ArchiveField;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.KeyRing;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Mandate;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.KeyState;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;

/** Writes a deployment's storage keys as the fields that the enclaves' code loads. */
public record KeyFields(OwnerState state, Secrets secrets) {
  /** The fields of one key set in one list, for the cipher code on the owner's machine. */
  public Fields offline(int keySet, Instant now) {
    Fields fields = new Fields();
    addTo(fields, fields, keySet, now);
    return fields;
  }

  /** Fields that load and hold random keys, for running code that needs some keys, whichever. */
  public static Fields ofNobody(Instant now) {
    byte[] none = new byte[0];
    var charter = new Charter(none, false, List.of(), Set.of(), Map.of(), null);
    var state =
        new OwnerState(
            charter, new ServerCa(none, none), KeyRing.FIRST, Clients.NONE, Replicas.NONE);
    var secrets = new Secrets(Crypto.random(Format.KEY_SIZE), none, none, null);
    return new KeyFields(state, secrets).offline(1, now);
  }

  /** As {@link #offline}, with one payload key, which the state need not know. */
  public Fields withOnlyKey(int keySet, int id) {
    Fields fields = new Fields();
    addAllButPayloadKeys(fields, fields, keySet, Instant.EPOCH);
    addPayloadKey(fields, fields, keySet, id, KeyState.WRITE);
    return fields;
  }

  /** As {@link #offline}, for a ledger of the era that starts with {@code head}. */
  public Fields ofLedger(int keySet, byte[] head) {
    byte[] noWitnessHasIt = Crypto.random(Format.KEY_SIZE);
    return offline(keySet, Instant.EPOCH)
        .add(BundleField.HISTORY, history(head, noWitnessHasIt, 1));
  }

  /** For the present era and term of a verified deployment. */
  void addHistoryTo(Fields manifest, Fields hidden) {
    Witnessing witnessing = state.witnessing();
    Seal era = state.era();
    byte[] termKey = keys().term(witnessing.salt());
    hidden.add(
        BundleField.HISTORY,
        history(era.checkpoint().head(), termKey, witnessing.members().size()));
    manifest.addOptional(
        BundleField.ROSTER, new Roster(witnessing.term(), era, witnessing.addresses()).encode());
  }

  /** What the host of a verified deployment needs for its archive. */
  byte[] archiveField() throws MachineException {
    byte[] mandate =
        Mandate.of(keys(), state.keys().keySet()).seal(keys().term(state.witnessing().salt()));
    return new ArchiveField(mandate, List.copyOf(state.replicas().addresses())).encode();
  }

  private WireWriter history(byte[] head, byte[] termKey, int witnesses) {
    return new WireWriter().bytes(keys().history(head)).bytes(termKey).u32(witnesses);
  }

  void addTo(Fields manifest, Fields hidden, int keySet, Instant now) {
    addAllButPayloadKeys(manifest, hidden, keySet, now);
    for (int id = 1; id <= state.keys().newestKey(); id++) {
      addPayloadKey(manifest, hidden, keySet, id, state.keys().stateOf(id, keySet));
    }
  }

  private void addAllButPayloadKeys(Fields manifest, Fields hidden, int keySet, Instant now) {
    manifest
        .add(BundleField.VERSION, new WireWriter().u32(Format.BUNDLE_VERSION))
        .add(BundleField.OWNERS, state.charter().owners())
        .add(BundleField.SERIAL, new WireWriter().u64(state.replicas().serial()))
        .add(BundleField.TIME, new WireWriter().u64(now.getEpochSecond()));
    hidden
        .add(BundleField.NAME_KEY, keys().names(keySet))
        .add(BundleField.ROOT_SIV, keys().rootSiv(keySet))
        .add(BundleField.SEQUENCE_KEY, keys().sequence(keySet));
  }

  private void addPayloadKey(
      Fields manifest, Fields hidden, int keySet, int id, KeyState keyState) {
    manifest.add(BundleField.KEY_STATE, new WireWriter().u32(id).u32(keyState.code()));
    if (keyState != KeyState.RETIRED) {
      byte[] key =
          state.journal().charter().separates(keySet)
              ? keys().payload(id, keySet)
              : keys().payload(id);
      hidden.add(BundleField.PAYLOAD_KEY, new WireWriter().u32(id).bytes(key));
    }
  }

  private StorageKeys keys() {
    return new StorageKeys(secrets, state.deployment());
  }
}
