package org.securekeeper.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.jni.Refusal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The counter enclave. The number itself is ZooKeeper's, so the enclave keeps no state, and any
 * replica that becomes the leader can go on.
 */
public final class Counter {
  /** A sequential node as it is stored. */
  public record Node(String path, byte[] data) {}

  private static final Logger LOG = LoggerFactory.getLogger(Counter.class);

  private final Enclaves enclaves;
  private final Metrics metrics;
  private byte[] sealed;
  private @Nullable Enclave enclave;

  Counter(Enclaves enclaves, Metrics metrics, byte[] sealed) {
    this.enclaves = enclaves;
    this.metrics = metrics;
    this.sealed = sealed;
    load(sealed);
  }

  synchronized void load(byte[] newer) {
    sealed = newer;
    if (enclave != null) {
      enclave.close();
    }
    try {
      running(); // so that no sequential create waits for it
    } catch (IOException e) {
      LOG.warn("Cannot start the counter enclave yet: {}", e.getMessage());
    }
  }

  public synchronized Node number(String path, byte @Nullable [] data, int number)
      throws KeeperException {
    byte[] name = path.getBytes(UTF_8);
    byte[] payload = data == null ? new byte[0] : data;
    ByteBuffer request = ByteBuffer.allocate(2 * Integer.BYTES + name.length + payload.length);
    request.putInt(number).putInt(name.length).put(name).put(payload);
    try {
      byte[] answer = call(request.array());
      int size = ByteBuffer.wrap(answer).getInt();
      return new Node(
          new String(answer, Integer.BYTES, size, UTF_8),
          Arrays.copyOfRange(answer, Integer.BYTES + size, answer.length));
    } catch (IOException e) {
      String error = e instanceof Refusal refusal ? refusal.name() : "ENCLAVE_LOST";
      if (error.equals("INVALID")) {
        throw new KeeperException.BadArgumentsException(path);
      }
      metrics.count(error);
      LOG.warn("Cannot number a sequential node: {}", e.getMessage());
      throw error.equals("INTEGRITY")
          ? new KeeperException.DataInconsistencyException()
          : new KeeperException.SystemErrorException();
    }
  }

  private byte[] call(byte[] request) throws IOException {
    try {
      return running().call(Frame.NUMBER, request);
    } catch (EnclaveException lost) {
      return running().call(Frame.NUMBER, request);
    }
  }

  private Enclave running() throws IOException {
    if (enclave == null || enclave.isClosed()) {
      enclave = SealedKeys.start(enclaves, Kind.COUNTER, sealed);
    }
    return enclave;
  }
}
