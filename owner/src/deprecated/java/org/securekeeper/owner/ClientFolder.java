package org.securekeeper.owner;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;

/** Reads one client's credentials. */
@Deprecated
public final class ClientFolder {
  private ClientFolder() {}

  public static String escape(Path path) {
    return org.securekeeper.owner.internal.folder.ClientFolder.escape(path);
  }

  public static Properties read(Path folder) throws IOException {
    return org.securekeeper.owner.internal.folder.ClientFolder.read(folder);
  }
}
