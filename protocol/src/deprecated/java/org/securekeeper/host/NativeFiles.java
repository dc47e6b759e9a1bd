package org.securekeeper.host;

import java.io.IOException;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.files.Installation;

/** Finds this build's enclaves and native libraries. */
@Deprecated
public final class NativeFiles {
  private NativeFiles() {}

  public static Path besideJar() throws IOException {
    return Installation.nativeFolder();
  }
}
