package org.securekeeper.cli;

import java.io.IOException;
import java.util.HexFormat;
import org.securekeeper.host.DataFolder;
import org.securekeeper.host.Ownership;
import org.securekeeper.offline.Database;
import org.securekeeper.offline.Keys;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.State;
import picocli.CommandLine.Option;

/** Which keys open a data folder. Its mark says so, but that is only the host's word. */
final class KeyOptions {
  @Option(names = "--old-keys", description = "Accept data from before a rekey.")
  boolean oldKeys;

  Keys of(SourceOptions source, State state, Secrets secrets) throws IOException {
    Ownership found = Database.requireEncrypted(source.folder);
    String deployment = HexFormat.of().formatHex(state.deployment());
    if (!found.deployment().equals(deployment)
        || found.keySet() < 1
        || found.keySet() > state.keySet()) {
      throw DataFolder.foreign(source.folder, found, new Ownership(deployment, state.keySet()));
    }
    if (found.keySet() < state.keySet() && !oldKeys) {
      throw new IOException(
          source.folder
              + " is under keys that rekey has retired, so whoever learnt those could have forged it. If you trust it, pass --old-keys.");
    }
    return new Keys(state, secrets, found.keySet());
  }
}
