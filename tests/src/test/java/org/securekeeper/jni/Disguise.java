package org.securekeeper.jni;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.LongAdder;
import org.securekeeper.jni.Images.Kind;

/** On VIRTUAL the host tells an enclave its measurement, so one build can pass for another. */
public record Disguise(byte[] measurement, byte[] machineKey) {
  /** An enclave with the code of {@code enclaves}, and this identity. */
  public Enclave create(Enclaves enclaves, Kind kind) throws EnclaveException {
    byte[] identity = ByteBuffer.allocate(64).put(measurement).put(machineKey).array();
    long id = Bridge.create(enclaves.images().file(kind).toString(), identity);
    return new Enclave(id, new LongAdder());
  }
}
