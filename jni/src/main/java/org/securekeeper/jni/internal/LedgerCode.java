package org.securekeeper.jni.internal;

import java.io.IOException;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Refusal;

/**
 * The ledger's code with keys in this process's memory: for the owner's machine alone, and for one
 * thread. It checks a history as a replica's ledger would, and seals the tree that starts an era.
 */
public final class LedgerCode implements AutoCloseable {
  private long handle;

  /** {@code fields} are those of a bundle that hold its keys, with that of the history. */
  public LedgerCode(Images images, byte[] fields) throws IOException {
    new Cipher(images, fields).close(); // which loads the library
    handle = open(fields);
  }

  /** The body of the answer to one of the ledger's frames. */
  public byte[] call(int frameType, byte[] body) throws Refusal {
    return call(requireOpen(), frameType, body);
  }

  /** The MAC that seals {@code checkpoint} together with the records so far. */
  public byte[] seal(byte[] checkpoint) throws Refusal {
    return seal(requireOpen(), checkpoint);
  }

  private long requireOpen() {
    if (handle == 0) {
      throw new IllegalStateException("the ledger is closed");
    }
    return handle;
  }

  @Override
  public void close() {
    if (handle != 0) {
      close(handle);
      handle = 0;
    }
  }

  private static native long open(byte[] fields) throws Refusal;

  private static native byte[] call(long handle, int frameType, byte[] body) throws Refusal;

  private static native byte[] seal(long handle, byte[] checkpoint) throws Refusal;

  private static native void close(long handle);
}
