package org.securekeeper.host.internal.enclave;

import java.io.IOException;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.failure.MachineException;

/** Makes enclaves on this machine, empty or with their keys. All deployments can share one. */
public record EnclaveFactory(Enclaves platform, Quoter quoter) {
  /** A request of stock's largest size needs about this much inside an enclave. */
  private static final int TRIAL_SIZE = 4 << 20;

  public EnclaveFactory(Enclaves platform) {
    this(platform, new Quoter(platform));
  }

  /** An enclave without keys, which can only be provisioned. */
  public Enclave empty(EnclaveKind kind) throws EnclaveException {
    return platform.create(imageOf(kind));
  }

  /** An enclave that has unsealed {@code sealed}. */
  public Enclave loaded(EnclaveKind kind, byte[] sealed) throws IOException {
    Enclave enclave = empty(kind);
    try {
      enclave.call(FrameType.LOAD, sealed);
      return enclave;
    } catch (IOException e) {
      enclave.close();
      throw e;
    }
  }

  /** Without SGX2 an enclave starts, and is then lost with the first large request. */
  public void requireEnoughHeap() throws IOException {
    try (Enclave enclave = empty(EnclaveKind.ENTRY)) {
      if (!takes(enclave, new byte[TRIAL_SIZE])) {
        throw new MachineException(
            "An enclave's heap cannot grow on this machine, which takes SGX2 and Linux 6.0 or later."
                + " Without them, build with SGX_HEAP_INIT=0x1000000.");
      }
    }
  }

  private static boolean takes(Enclave enclave, byte[] nonsense) {
    try {
      enclave.call(FrameType.LOAD, nonsense);
      return true;
    } catch (Refusal afterReadingIt) {
      return true;
    } catch (EnclaveException outOfMemory) {
      return false;
    }
  }

  public byte[] measurement(EnclaveKind kind) {
    return platform.measurement(imageOf(kind));
  }

  private static Images.Kind imageOf(EnclaveKind kind) {
    return Images.Kind.valueOf(kind.name());
  }
}
