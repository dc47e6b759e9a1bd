package org.securekeeper.jni;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.protocol.internal.Format;

/** Makes enclaves from one build's files. A process can use only one build's native library. */
public final class Enclaves {
  public static final int MACHINE_KEY_SIZE = MachineKey.SIZE;

  private final Images images;
  private final Map<Kind, byte[]> measurements = new EnumMap<>(Kind.class);
  private final Creator creator;
  private final LongAdder crossings = new LongAdder();

  private interface Creator {
    long create(String path, byte[] measurement) throws EnclaveException;
  }

  /**
   * VIRTUAL seals with {@code machineKey}, which thus lies on the Java heap; a server should use a
   * {@link MachineKey}. SGX has the CPU's key and ignores it.
   */
  public Enclaves(Images images, byte[] machineKey) throws IOException {
    this(images, withKeyOnHeap(machineKey.clone()));
  }

  /** Enclaves that seal with a key that the Java heap never holds. */
  public static Enclaves on(Images images, MachineKey key) throws IOException {
    return new Enclaves(
        images, (path, measurement) -> Bridge.createOnMachine(path, measurement, key.address));
  }

  private Enclaves(Images images, Creator creator) throws IOException {
    this.images = images;
    this.creator = creator;
    Bridge.load(images);
    for (Kind kind : Kind.values()) {
      measurements.put(kind, images.measurement(kind));
    }
  }

  private static Creator withKeyOnHeap(byte[] key) {
    return (path, measurement) ->
        Bridge.create(
            path,
            ByteBuffer.allocate(Format.HASH_SIZE + MACHINE_KEY_SIZE)
                .put(measurement)
                .put(key)
                .array());
  }

  public Images images() {
    return images;
  }

  /** As the files were when this process started. */
  public byte[] measurement(Kind kind) {
    return Objects.requireNonNull(measurements.get(kind)).clone();
  }

  public Enclave create(Kind kind) throws EnclaveException {
    return new Enclave(creator.create(images.file(kind).toString(), measurement(kind)), crossings);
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
