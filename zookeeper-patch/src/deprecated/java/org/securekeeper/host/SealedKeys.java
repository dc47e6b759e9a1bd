package org.securekeeper.host;

import java.io.IOException;
import java.util.List;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.PerKind;

/** The content of keys.sealed. */
@Deprecated
public record SealedKeys(byte[] manifest, byte[] entry, byte[] counter) {
  SealedKeys(org.securekeeper.host.internal.provisioning.SealedKeys target) {
    this(
        target.manifest().fields(),
        target.bundles().get(EnclaveKind.ENTRY),
        target.bundles().get(EnclaveKind.COUNTER));
  }

  public byte[] encode() {
    return target().encode();
  }

  public static SealedKeys decode(byte[] file) throws IOException {
    return new SealedKeys(org.securekeeper.host.internal.provisioning.SealedKeys.decode(file));
  }

  public byte[] of(Images.Kind kind) {
    return kind == Images.Kind.ENTRY ? entry : counter;
  }

  public Manifest facts() {
    return new Manifest(manifest);
  }

  org.securekeeper.host.internal.provisioning.SealedKeys target() {
    return new org.securekeeper.host.internal.provisioning.SealedKeys(
        facts().target(), new PerKind<>(List.of(entry, counter)));
  }
}
