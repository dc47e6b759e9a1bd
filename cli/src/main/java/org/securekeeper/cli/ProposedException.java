package org.securekeeper.cli;

import java.io.IOException;

/** Ends a command whose change now waits for the members. That is no failure. */
final class ProposedException extends IOException {
  ProposedException() {
    super("The change has been proposed.");
  }
}
