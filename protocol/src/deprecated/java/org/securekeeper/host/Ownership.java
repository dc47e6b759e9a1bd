package org.securekeeper.host;

/** Whose keys open some data. */
@Deprecated
public record Ownership(String deployment, int keySet) {
  public Ownership(org.securekeeper.protocol.internal.Ownership target) {
    this(target.deployment(), target.keySet());
  }

  public org.securekeeper.protocol.internal.Ownership target() {
    return new org.securekeeper.protocol.internal.Ownership(deployment, keySet);
  }

  @Override
  public String toString() {
    return target().toString();
  }
}
