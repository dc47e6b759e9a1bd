package org.securekeeper.host.internal.enclave;

import java.io.IOException;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;

/** Makes enclaves on this machine, empty or with their keys. All deployments can share one. */
public record EnclaveFactory(Enclaves platform) {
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

  public byte[] measurement(EnclaveKind kind) {
    return platform.measurement(imageOf(kind));
  }

  private static Images.Kind imageOf(EnclaveKind kind) {
    return Images.Kind.valueOf(kind.name());
  }
}
