package org.securekeeper.owner.internal.state;

import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The replicas that the owner provisions, and what each has last confirmed.
 *
 * @param serial of the last bundle made, whether or not it arrived. None is ever used twice.
 * @param generation rises with each change that the replicas should hear of
 * @param byAddress by HOST:PORT, in the order in which they were named
 */
public record Replicas(long serial, long generation, Map<String, Replica> byAddress) {
  /**
   * One replica, and the last bundle that it confirmed.
   *
   * @param names for its certificate, besides the host of its address
   * @param newestKey the highest payload key that it can read
   * @param renewAt when it needs a new bundle even if nothing has changed, in seconds since 1970
   */
  public record Replica(
      Set<String> names,
      long serial,
      byte[] manifestHash,
      long generation,
      int newestKey,
      long renewAt) {
    /** One that has never been provisioned. */
    public static final Replica NEW = new Replica(Set.of(), 0, new byte[0], 0, 0, 0);

    public Replica {
      names = Collections.unmodifiableSet(new TreeSet<>(names));
    }

    /** All names for its certificate. They come from the owner alone, never from the host. */
    public Set<String> namesAt(Address address) {
      Set<String> loopback = Set.of("localhost", "127.0.0.1", "::1");
      return alsoNamed(loopback.contains(address.host()) ? loopback : Set.of(address.host())).names;
    }

    private Replica alsoNamed(Collection<String> more) {
      Set<String> all = new TreeSet<>(names);
      all.addAll(more);
      return named(all);
    }

    public Replica named(Set<String> all) {
      return new Replica(all, serial, manifestHash, generation, newestKey, renewAt);
    }

    private Replica of(long otherGeneration) {
      return new Replica(names, serial, manifestHash, otherGeneration, newestKey, renewAt);
    }
  }

  public static final Replicas NONE = new Replicas(0, 1, Map.of());

  public Replicas {
    byAddress = Collections.unmodifiableMap(new LinkedHashMap<>(byAddress));
  }

  public Set<String> addresses() {
    return byAddress.keySet();
  }

  /** The replica at {@code address}, which must be one of {@link #addresses}. */
  public Replica get(String address) {
    return Objects.requireNonNull(byAddress.get(address), address);
  }

  /** Whether the replica has missed a change, or its bundle is due for renewal. */
  public boolean isBehind(Replica replica, Instant now) {
    return replica.generation() != generation || now.getEpochSecond() >= replica.renewAt();
  }

  /** The addresses of those that have not confirmed the payload key {@code id}. */
  public List<String> lacking(int id) {
    return addresses().stream().filter(address -> get(address).newestKey() < id).toList();
  }

  Replicas admitting(Collection<String> addresses, Collection<String> names) throws IOException {
    for (String name : names) {
      if (!Address.isName(name)) {
        throw new BadInputException("\"" + name + "\" is neither a DNS name nor an IP address.");
      }
    }
    Replicas next = this;
    for (String given : addresses) {
      String address = Address.parse(given).toString();
      next = next.with(address, byAddress.getOrDefault(address, Replica.NEW).alsoNamed(names));
    }
    return next;
  }

  Replicas forgetting(String address) throws IOException {
    Map<String, Replica> rest = new LinkedHashMap<>(byAddress);
    if (rest.remove(Address.parse(address).toString()) == null) {
      throw new BadInputException(address + " is not one of the replicas " + addresses() + ".");
    }
    return new Replicas(serial, generation, rest);
  }

  Replicas with(String address, Replica replica) {
    Map<String, Replica> all = new LinkedHashMap<>(byAddress);
    all.put(address, replica);
    return new Replicas(serial, generation, all);
  }

  /**
   * With the later confirmation of each replica, which {@code other} must know too. Each copy
   * counts its own generations, so all that carries over is whether a replica is behind.
   */
  Replicas joining(Replicas other) {
    long joined = Math.max(generation, other.generation);
    Map<String, Replica> all = new LinkedHashMap<>();
    for (String address : addresses()) {
      Replicas later = other.get(address).serial() > get(address).serial() ? other : this;
      Replica known = later.get(address);
      all.put(address, known.of(known.generation() == later.generation ? joined : 0));
    }
    return new Replicas(Math.max(serial, other.serial), joined, all);
  }

  Replicas withNextSerial() {
    return new Replicas(serial + 1, generation, byAddress);
  }

  /** Every replica is now behind. */
  Replicas outdated() {
    return new Replicas(serial, generation + 1, byAddress);
  }
}
