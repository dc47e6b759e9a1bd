package org.securekeeper.protocol.internal.files;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.MachineException;

/** Where this build's files lie. */
public final class Installation {
  private Installation() {}

  /** The folder of the enclaves and native libraries that came with this jar. It may be absent. */
  public static Path nativeFolder() throws IOException {
    try {
      return Path.of(Installation.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolveSibling("native");
    } catch (URISyntaxException e) {
      throw new MachineException("Cannot find the native files. Set securekeeper.nativeDir.", e);
    }
  }
}
