package org.securekeeper.host;

import java.time.Instant;
import java.util.Map;

/** The public part of a bundle. */
@Deprecated
public record Manifest(byte[] fields) {
  public Ownership ownership() {
    return new Ownership(target().ownership());
  }

  public long serial() {
    return target().serial();
  }

  public Map<Integer, String> keyStates() {
    return target().keyStates();
  }

  public Instant certificateExpiry() {
    return target().certificateExpiry();
  }

  org.securekeeper.protocol.internal.Manifest target() {
    return new org.securekeeper.protocol.internal.Manifest(fields);
  }
}
