package org.securekeeper.owner.internal.provisioning;

import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * The revoked keys that go into one bundle. A revocation <em>lapses</em> when the last certificate
 * of its key expires. The owner's folder keeps it even then.
 *
 * @param keys their hashes, in hex
 * @param until the last second of each that will lapse, counted from 1970
 */
record Revocations(List<String> keys, Map<String, Long> until) {
  /** Every revocation, and none of them to lapse. Any enclave takes these. */
  static Revocations all(Clients clients) {
    return new Revocations(
        clients.revokedKeys().stream().map(HexFormat.of()::formatHex).toList(), Map.of());
  }

  /**
   * Without those that have lapsed. An enclave lets one go only if the bundle in force says that it
   * lapses, so otherwise it is sent once more, with that time. The host's word on that bundle can
   * only make a revocation stay longer than {@code clients} needs it.
   */
  static Revocations unlapsed(Clients clients, Manifest inForce, Instant now) {
    Map<String, Long> announced = inForce.revokedUntil();
    Map<String, Long> until = new HashMap<>(clients.lastExpiries());
    until.replaceAll((key, known) -> Math.max(known, announced.getOrDefault(key, known)));
    Set<String> undated = new HashSet<>(inForce.revokedKeys());
    undated.removeAll(announced.keySet());
    return new Revocations(
        all(clients).keys().stream()
            .filter(
                key ->
                    undated.contains(key)
                        || until.getOrDefault(key, Long.MAX_VALUE) >= now.getEpochSecond())
            .toList(),
        until);
  }

  boolean dropsAnyOf(Manifest inForce) {
    return !new HashSet<>(keys).containsAll(inForce.revokedKeys());
  }

  void addTo(Fields manifest) {
    for (String key : keys) {
      manifest.add(BundleField.REVOKED, HexFormat.of().parseHex(key));
      Long last = until.get(key);
      if (last != null) {
        manifest.addOptional(BundleField.REVOKED_UNTIL, new WireWriter().u64(last).toBytes());
      }
    }
  }
}
