package org.securekeeper.owner.internal.state;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What an owner's folder has sent, and what it has learnt from the replicas.
 *
 * @param revisions a hash of each set of decisions that has gone out in a bundle. Two copies of a
 *     folder can reach the same serial, and then differ in these.
 * @param machines the machine that each replica is pinned to, by HOST:PORT
 * @param serial of the last bundle that this journal saw. Release 1 keeps no journal.
 * @param certificatesUntil when the last server certificate up to that bundle expires, in seconds
 *     since 1970
 * @param newDeployment whether the deployment has had a journal from the start
 * @param expiredClients how many clients had expired when that last started a rotation
 * @param ahead a replica's deposit which proves that this folder is behind; usually empty
 * @param charter of a shared folder
 */
public record Journal(
    Set<String> revisions,
    Map<String, String> machines,
    long serial,
    long certificatesUntil,
    boolean newDeployment,
    int expiredClients,
    byte[] ahead,
    CharterMark charter) {
  /** Of a folder that has no journal yet. */
  public static final Journal NONE = new Journal(Set.of(), Map.of(), 0, 0, false, 0, new byte[0]);

  /** Of a folder that has just been made. */
  public static final Journal NEW = new Journal(Set.of(), Map.of(), 0, 0, true, 0, new byte[0]);

  private static final Duration DEFAULT_LIFETIME = Duration.ofDays(90);

  public Journal {
    revisions = Collections.unmodifiableSet(new TreeSet<>(revisions));
    machines = Collections.unmodifiableMap(new TreeMap<>(machines));
  }

  /** Of a folder with one owner. */
  public Journal(
      Set<String> revisions,
      Map<String, String> machines,
      long serial,
      long certificatesUntil,
      boolean newDeployment,
      int expiredClients,
      byte[] ahead) {
    this(
        revisions,
        machines,
        serial,
        certificatesUntil,
        newDeployment,
        expiredClients,
        ahead,
        CharterMark.NONE);
  }

  public boolean isBehind() {
    return ahead.length > 0;
  }

  /**
   * When the last certificate expires that went out in a bundle up to {@code lastSerial}. One that
   * the journal did not see may be from just now, and from before the lifetime was shortened.
   */
  Instant lastExpiry(long lastSerial, Duration lifetime, Instant now) {
    Instant seen = Instant.ofEpochSecond(certificatesUntil);
    Instant unseen = now.plus(Collections.max(List.of(lifetime, DEFAULT_LIFETIME)));
    return lastSerial == serial || seen.isAfter(unseen) ? seen : unseen;
  }

  Journal sending(String revision, long nextSerial, Instant until) {
    Set<String> all = new HashSet<>(revisions);
    all.add(revision);
    return new Journal(
        all,
        machines,
        nextSerial,
        until.getEpochSecond(),
        newDeployment,
        expiredClients,
        ahead,
        charter);
  }

  /** {@code machine} is null to have no pin. */
  Journal pinning(String address, @Nullable String machine) {
    Map<String, String> all = new TreeMap<>(machines);
    all.compute(address, (same, before) -> machine);
    return new Journal(
        revisions, all, serial, certificatesUntil, newDeployment, expiredClients, ahead, charter);
  }

  Journal withExpiredClients(int count) {
    return new Journal(
        revisions, machines, serial, certificatesUntil, newDeployment, count, ahead, charter);
  }

  Journal behind(byte[] deposit) {
    return new Journal(
        revisions,
        machines,
        serial,
        certificatesUntil,
        newDeployment,
        expiredClients,
        deposit,
        charter);
  }

  /** With what another copy has sent under the same charter. Where their pins differ, ours stay. */
  Journal joining(Journal other) {
    Set<String> all = new HashSet<>(revisions);
    all.addAll(other.revisions);
    Map<String, String> pins = new TreeMap<>(other.machines);
    pins.putAll(machines);
    return new Journal(
        all,
        pins,
        Math.max(serial, other.serial),
        Math.max(certificatesUntil, other.certificatesUntil),
        newDeployment,
        (other.serial > serial ? other : this).expiredClients,
        ahead,
        other.charter.unentered().size() < charter.unentered().size() ? other.charter : charter);
  }

  Journal under(CharterMark mark, Map<String, String> pins) {
    return new Journal(
        revisions, pins, serial, certificatesUntil, newDeployment, expiredClients, ahead, mark);
  }
}
