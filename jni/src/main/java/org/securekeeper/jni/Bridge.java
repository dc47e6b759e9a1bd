package org.securekeeper.jni;

import java.nio.ByteBuffer;

/** The native methods, in bridge.c. {@link Enclaves} loads the library. */
final class Bridge {
  private Bridge() {}

  static native String platform();

  static native long create(String path, byte[] identity) throws EnclaveException;

  static native void destroy(long id);

  /** One crossing. Returns how many bytes the enclave had ready, which may exceed the capacity. */
  static native long exchange(long id, long input, int inputSize, long output, int capacity)
      throws EnclaveException;

  static native long address(ByteBuffer direct);

  static native byte[] reportTarget() throws EnclaveException;

  static native byte[] evidence(byte[] report) throws EnclaveException;
}
