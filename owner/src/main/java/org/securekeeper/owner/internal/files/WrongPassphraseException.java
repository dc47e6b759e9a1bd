package org.securekeeper.owner.internal.files;

import java.nio.file.Path;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The passphrase does not open a file of secrets. Another try may. */
public final class WrongPassphraseException extends BadInputException {
  WrongPassphraseException(Path file, Throwable cause) {
    super("The passphrase does not open " + file + ".", cause);
  }
}
