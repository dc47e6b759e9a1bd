package org.securekeeper.jni;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.securekeeper.jni.Images.Kind;

/** An enclave without the lock and the checks of {@link Enclave}. */
public final class BareCalls implements AutoCloseable {
  private final long id;

  public BareCalls(Enclaves enclaves, Kind kind, byte[] machineKey) throws IOException {
    byte[] identity =
        ByteBuffer.allocate(64).put(enclaves.measurement(kind)).put(machineKey).array();
    id = Bridge.create(enclaves.images().file(kind).toString(), identity);
  }

  /** One ecall. A buffer may be null, whatever size is claimed for it. */
  public long exchange(ByteBuffer input, int size, ByteBuffer output, int capacity)
      throws EnclaveException {
    try {
      return Bridge.exchange(
          id,
          input == null ? 0 : Bridge.address(input),
          size,
          output == null ? 0 : Bridge.address(output),
          capacity);
    } finally {
      Reference.reachabilityFence(input);
      Reference.reachabilityFence(output);
    }
  }

  @Override
  public void close() {
    Bridge.destroy(id);
  }
}
