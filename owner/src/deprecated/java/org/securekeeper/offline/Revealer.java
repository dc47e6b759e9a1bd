package org.securekeeper.offline;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.State;

/** Decrypts the paths and user names in any text. */
@Deprecated
public record Revealer(List<Keys> keySets) {
  public static Revealer of(State state, Secrets secrets) throws IOException {
    var target = org.securekeeper.owner.internal.offline.Revealer.of(state.target(), secrets);
    return new Revealer(target.keySets().stream().map(Keys::new).toList());
  }

  public String reveal(String text) {
    return target().reveal(text);
  }

  public Optional<String> path(String stored) {
    return target().path(stored);
  }

  private org.securekeeper.owner.internal.offline.Revealer target() {
    return new org.securekeeper.owner.internal.offline.Revealer(
        keySets.stream().map(keys -> keys.target).toList());
  }
}
