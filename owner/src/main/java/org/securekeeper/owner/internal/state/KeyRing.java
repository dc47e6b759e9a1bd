package org.securekeeper.owner.internal.state;

import java.util.List;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.KeyState;

/**
 * Which storage keys exist, and which one encrypts new payloads. It holds only ids: the keys
 * themselves derive from the root secret.
 *
 * <p>A rotation has two phases, so that no replica meets a payload that it cannot read. First the
 * ring gains a key, which every replica learns. Only then do writes switch to it.
 *
 * @param firstKeys the id of the first payload key of each key set. Only a rekey adds a set.
 * @param newestKey above {@code writeKey} between the two phases. Ids start at 1.
 */
public record KeyRing(List<Integer> firstKeys, int writeKey, int newestKey) {
  public static final KeyRing FIRST = new KeyRing(List.of(1), 1, 1);

  public KeyRing {
    firstKeys = List.copyOf(firstKeys);
  }

  /** Which name, root and sequence keys are in use, from 1. */
  public int keySet() {
    return firstKeys.size();
  }

  public boolean isRotating() {
    return writeKey < newestKey;
  }

  /** What the holder of {@code keySet} may do with the payload key {@code id}. */
  public KeyState stateOf(int id, int keySet) {
    if (id < firstKeys.get(keySet - 1)) {
      return KeyState.RETIRED;
    }
    return id == writeKey ? KeyState.WRITE : KeyState.READ;
  }

  KeyRing withNewKey() {
    return new KeyRing(firstKeys, writeKey, newestKey + 1);
  }

  KeyRing writingWithNewest() {
    return new KeyRing(firstKeys, newestKey, newestKey);
  }

  /** Every key is new, and those before are retired. */
  KeyRing withNewSet(int skipped) {
    int first = newestKey + skipped + 1;
    return new KeyRing(Stream.concat(firstKeys.stream(), Stream.of(first)).toList(), first, first);
  }
}
