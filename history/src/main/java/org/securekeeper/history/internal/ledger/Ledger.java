package org.securekeeper.history.internal.ledger;

import java.io.IOException;

/** The ledger's code at work: in an enclave on a host, or in the owner's own process. */
public interface Ledger extends AutoCloseable {
  /** Makes ledgers that have their keys, and wait for their records. */
  interface Source {
    Ledger make() throws IOException;
  }

  /**
   * The body of the answer to one frame.
   *
   * @throws Refusal if the ledger turns the frame down. After any other failure it is lost.
   */
  byte[] call(int frameType, byte[] body) throws IOException;

  @Override
  void close();
}
