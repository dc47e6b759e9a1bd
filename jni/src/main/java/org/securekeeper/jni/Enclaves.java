package org.securekeeper.jni;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.failure.MachineException;

/** Makes enclaves from one build's files. A process can use only one build's native library. */
public final class Enclaves {
  public static final int MACHINE_KEY_SIZE = 32;

  private final Images images;
  private final Map<Kind, byte[]> measurements = new EnumMap<>(Kind.class);
  private final byte[] machineKey;
  private final LongAdder crossings = new LongAdder();

  /** VIRTUAL seals with {@code machineKey}. SGX has the CPU's key and ignores it. */
  public Enclaves(Images images, byte[] machineKey) throws IOException {
    this.images = images;
    this.machineKey = machineKey.clone();
    load(images.library());
    if (!Bridge.platform().equals(images.platform())) {
      throw new MachineException(
          images.folder() + " mixes the files of two builds. Run make again.");
    }
    for (Kind kind : Kind.values()) {
      measurements.put(kind, images.measurement(kind));
    }
  }

  static void load(Path library) throws IOException {
    try {
      System.load(library.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError e) {
      throw new MachineException("Cannot load the native library: " + e.getMessage(), e);
    }
  }

  public Images images() {
    return images;
  }

  /** As the files were when this process started. */
  public byte[] measurement(Kind kind) {
    return Objects.requireNonNull(measurements.get(kind)).clone();
  }

  public Enclave create(Kind kind) throws EnclaveException {
    byte[] identity =
        ByteBuffer.allocate(Format.HASH_SIZE + MACHINE_KEY_SIZE)
            .put(measurement(kind))
            .put(machineKey)
            .array();
    return new Enclave(Bridge.create(images.file(kind).toString(), identity), crossings);
  }

  /** Whom an enclave should address its report to. */
  public byte[] reportTarget() throws EnclaveException {
    return Bridge.reportTarget();
  }

  /** The evidence that a remote party can check: on hardware, a quote. */
  public byte[] evidence(byte[] report) throws EnclaveException {
    return Bridge.evidence(report);
  }

  public long crossings() {
    return crossings.sum();
  }
}
