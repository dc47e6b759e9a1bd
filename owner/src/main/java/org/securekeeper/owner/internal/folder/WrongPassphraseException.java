package org.securekeeper.owner.internal.folder;

import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The passphrase does not open the owner's secrets. Another try may. */
public final class WrongPassphraseException extends BadInputException {
  WrongPassphraseException(Path file, Throwable cause) {
    super("The passphrase does not open " + file + ".", cause);
  }
}
