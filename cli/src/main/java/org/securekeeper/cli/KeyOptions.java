package org.securekeeper.cli;

import java.io.IOException;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.SourceFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import picocli.CommandLine.Option;

/** Which of the owner's keys may open a data folder. */
final class KeyOptions {
  @Option(names = "--old-keys", description = "Accept data from before a rekey.")
  boolean oldKeys;

  Keys of(SourceFolder source, OwnerState state, Secrets secrets) throws IOException {
    return source.keys(state, secrets, oldKeys);
  }
}
