package org.securekeeper.owner;

import java.io.IOException;
import java.util.List;

/** The owner's settings that release 1 has. */
@Deprecated
public enum Setting {
  ACCEPTED_TCB,
  CERTIFICATE_DAYS,
  CLEAR_SCHEMES,
  COLLATERAL,
  SUPER_DIGEST;

  public static Setting named(String key) throws IOException {
    return valueOf(org.securekeeper.owner.internal.state.Setting.named(key).name());
  }

  public String get(State state) {
    return target().in(state.settings);
  }

  public List<String> list(State state) {
    return org.securekeeper.owner.internal.state.Setting.items(get(state));
  }

  public void set(State state, String value) throws IOException {
    state.become(state.target().withSetting(target(), value));
  }

  @Override
  public String toString() {
    return target().toString();
  }

  private org.securekeeper.owner.internal.state.Setting target() {
    return org.securekeeper.owner.internal.state.Setting.valueOf(name());
  }
}
