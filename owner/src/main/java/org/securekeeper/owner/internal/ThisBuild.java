package org.securekeeper.owner.internal;

import java.io.IOException;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.Set;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.files.Installation;

/** The enclaves that came with this jar. The owner approves them, and runs their cipher code. */
public final class ThisBuild {
  private ThisBuild() {}

  public static Images images() throws IOException {
    return Images.in(Installation.nativeFolder());
  }

  /** Of each kind of enclave, in hex. */
  public static Set<String> measurements() throws IOException {
    Images images = images();
    Set<String> measurements = new LinkedHashSet<>();
    for (Images.Kind kind : Images.Kind.values()) {
      measurements.add(HexFormat.of().formatHex(images.measurement(kind)));
    }
    return measurements;
  }
}
