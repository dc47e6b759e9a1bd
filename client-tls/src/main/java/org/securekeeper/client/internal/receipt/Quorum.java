package org.securekeeper.client.internal.receipt;

import java.security.PublicKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The witnesses and groups of a policy, by name. A group refers only to names before it. */
final class Quorum {
  /** Bounds the work of parsing, and of each verification. */
  private static final int MAX_NAMES = 1000;

  private static final Set<String> KEYWORDS =
      Set.of("log", "witness", "group", "quorum", "any", "all", "none");

  private record Group(String name, int threshold, List<String> members) {}

  private final Map<String, PublicKey> witnesses = new HashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private final Map<String, Set<PublicKey>> keysBehind = new HashMap<>();

  void addWitness(String name, PublicKey key) throws MalformedException {
    define(name, Set.of(key));
    witnesses.put(name, key);
  }

  /** Members may share a key only if one member is enough, so no key ever counts twice. */
  void addGroup(String name, int threshold, List<String> members) throws MalformedException {
    if (threshold == 0) {
      throw new MalformedException("The group needs no signature, so it would prove nothing.");
    }
    if (threshold > members.size()) {
      throw new MalformedException("The group needs more members than it has.");
    }
    Set<PublicKey> keys = new HashSet<>();
    for (String member : new HashSet<>(members)) {
      Set<PublicKey> added = keysBehind(member);
      int separate = keys.size() + added.size();
      keys.addAll(added);
      if (threshold > 1 && (keys.size() < separate || isRepeated(member, members))) {
        throw new MalformedException("The group would count one key twice.");
      }
    }
    define(name, keys);
    groups.add(new Group(name, threshold, members));
  }

  /** The keys that can help to satisfy a witness or a group. */
  Set<PublicKey> keysBehind(String name) throws MalformedException {
    Set<PublicKey> keys = keysBehind.get(name);
    if (keys == null) {
      throw new MalformedException("It names a witness or group that no earlier line defines.");
    }
    return keys;
  }

  boolean isSatisfied(String name, Set<PublicKey> signers) {
    Set<String> satisfied = new HashSet<>(witnesses.keySet());
    satisfied.removeIf(witness -> !signers.contains(witnesses.get(witness)));
    for (Group group : groups) {
      if (group.members().stream().filter(satisfied::contains).count() >= group.threshold()) {
        satisfied.add(group.name());
      }
    }
    return satisfied.contains(name);
  }

  private static boolean isRepeated(String member, List<String> members) {
    return members.indexOf(member) != members.lastIndexOf(member);
  }

  private void define(String name, Set<PublicKey> keys) throws MalformedException {
    if (keysBehind.size() == MAX_NAMES) {
      throw new MalformedException("The limit is " + MAX_NAMES + " witnesses and groups.");
    }
    if (KEYWORDS.contains(name) || keysBehind.putIfAbsent(name, keys) != null) {
      throw new MalformedException("The name is a keyword, or is already in use.");
    }
  }
}
