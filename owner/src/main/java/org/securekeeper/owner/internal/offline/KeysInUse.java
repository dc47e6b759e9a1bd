package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.server.DataNode;
import org.securekeeper.jni.Refusal;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.state.Merge;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.files.DataFolder;

/** Learns from a data folder which keys another copy of the owner's folder has made. */
public final class KeysInUse {
  /** A folder's mark is the host's word, and no owner has missed more rekeys than this. */
  private static final int REKEYS_MAX = 100;

  private final Keys keys;
  private int newest;

  private KeysInUse(Keys keys, int newest) {
    this.keys = keys;
    this.newest = newest;
  }

  /**
   * {@code state} with those keys; empty unless a sound payload is under one that it lacks. The
   * serial rises too, since the journal has missed bundles.
   */
  public static Optional<OwnerState> addedTo(OwnerState state, Secrets secrets, SourceFolder source)
      throws IOException {
    int marked = DataFolder.requireEncrypted(source.folder()).keySet();
    OwnerState next = state;
    for (int i = 0; i < REKEYS_MAX && next.keys().keySet() < marked; i++) {
      next = next.withNewKeySet();
    }
    var search = new KeysInUse(source.keys(next, secrets, true), state.keys().newestKey());
    source.load().walk(search::consider);
    return search.newest == state.keys().newestKey()
        ? Optional.empty()
        : Optional.of(
            Merge.with(
                next, state.replicas().serial() + 1, search.newest, search.newest, List.of()));
  }

  private void consider(String stored, DataNode node) throws IOException {
    int id = Keys.keyIdOf(node.getData());
    try {
      if (id > newest && keys.isSound(keys.path(false, stored), node.getData())) {
        newest = id;
      }
    } catch (Refusal damagedName) {
      // It proves nothing.
    }
  }
}
