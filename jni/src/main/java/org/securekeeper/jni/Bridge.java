package org.securekeeper.jni;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.failure.MachineException;

/** The native methods, in bridge.c. */
final class Bridge {
  private Bridge() {}

  /** Loads the library that runs the enclaves of {@code images}. */
  static void load(Images images) throws IOException {
    loadLibrary(images.library());
    if (!platform().equals(images.platform())) {
      throw new MachineException(
          images.folder() + " mixes the files of two builds. Run make again.");
    }
  }

  static void loadLibrary(Path library) throws IOException {
    try {
      System.load(library.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      throw new MachineException("Cannot load the native library: " + e.getMessage(), e);
    }
  }

  static native String platform();

  static native long create(String path, byte[] identity) throws EnclaveException;

  /** {@code key} is what {@link #openMachineKey} returned. */
  static native long createOnMachine(String path, byte[] measurement, long key)
      throws EnclaveException;

  /** Reads the key into native memory, or makes a new one there if {@code path} is null. */
  static native long openMachineKey(byte @Nullable [] path) throws EnclaveException;

  static native void writeMachineKey(long key, byte[] path) throws EnclaveException;

  static native byte[] agree(long key, byte[] point);

  static native byte[] revealMachineKey(long key);

  static native void destroy(long id);

  /** One crossing. Returns how many bytes the enclave had ready, which may exceed the capacity. */
  static native long exchange(long id, long input, int inputSize, long output, int capacity)
      throws EnclaveException;

  static native long address(ByteBuffer direct);

  static native byte[] reportTarget() throws EnclaveException;

  static native byte[] evidence(byte[] report) throws EnclaveException;
}
