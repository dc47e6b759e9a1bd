package org.securekeeper.host.internal.enclave;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the counter enclave append ZooKeeper's number to an encrypted sequential name. The enclave
 * keeps no state, so a lost one is simply replaced, and any replica that becomes the leader can go
 * on.
 */
public final class Counter {
  /** A sequential node as it is stored. */
  public record Node(String path, byte[] data) {}

  /** A sequential create as the entry enclave left it, and its number. */
  public record Order(String path, byte[] data, int number) {}

  private record Filled(Order order, Node node) {}

  private static final Logger LOG = LoggerFactory.getLogger(Counter.class);

  private final EnclaveFactory enclaves;
  private final Metrics metrics;

  /** By the very array of the pending payload. */
  private final IdentityHashMap<byte[], Filled> ahead = new IdentityHashMap<>();

  private byte[] sealed;
  private @Nullable Enclave enclave;

  private final boolean eager;

  public Counter(EnclaveFactory enclaves, Metrics metrics, byte[] sealed) {
    this(enclaves, metrics, sealed, true);
  }

  /** Unless it is {@code eager}, its enclave is made by the first sequential create. */
  public Counter(EnclaveFactory enclaves, Metrics metrics, byte[] sealed, boolean eager) {
    this.eager = eager;
    this.enclaves = enclaves;
    this.metrics = metrics;
    this.sealed = sealed;
    load(sealed);
  }

  /** Puts a new bundle in force. */
  public synchronized void load(byte[] newer) {
    sealed = newer;
    rest();
    try {
      if (eager) {
        running(); // so that no sequential create waits for it
      }
    } catch (IOException e) {
      LOG.warn("Cannot start the counter enclave yet: {}", e.getMessage());
    }
  }

  /** Ends its enclave, until one is needed again. */
  public synchronized void rest() {
    ahead.clear();
    if (enclave != null) {
      enclave.close();
    }
  }

  /** Turns the pending path and data of a sequential create into those of the node to store. */
  public synchronized Node number(String path, byte @Nullable [] data, int number)
      throws KeeperException {
    Filled known = ahead.remove(data);
    if (known != null && known.order.number == number && known.order.path.equals(path)) {
      return known.node;
    }
    WireWriter request = new WireWriter().u32(number).sized(path.getBytes(UTF_8));
    try {
      WireReader answer =
          new WireReader(call(request.bytes(data == null ? new byte[0] : data).toBytes()));
      return new Node(new String(answer.sized(), UTF_8), answer.rest());
    } catch (Refusal refusal) {
      throw refusal.error() == EnclaveError.INVALID
          ? new KeeperException.BadArgumentsException(path)
          : report(new Fault(refusal.error(), refusal));
    } catch (IOException e) {
      throw report(new Fault(Fault.Host.ENCLAVE_LOST, e));
    }
  }

  /**
   * Fills {@code orders} in one crossing, and keeps the results for {@link #number} in place of the
   * last. Whatever fails here is left for that call to find and report.
   */
  public synchronized void numberAhead(List<Order> orders) {
    ahead.clear();
    if (orders.isEmpty()) {
      return;
    }
    ByteBuf input =
        ByteBufAllocator.DEFAULT.directBuffer(
            orders.stream().mapToInt(order -> order.path.length() + order.data.length + 32).sum());
    ByteBuf output = Unpooled.EMPTY_BUFFER;
    try {
      for (int i = 0; i < orders.size(); i++) {
        Order order = orders.get(i);
        byte[] path = order.path.getBytes(UTF_8);
        Frame.begin(
            input, FrameType.NUMBER, i, 2 * Integer.BYTES + path.length + order.data.length);
        input.writeInt(order.number).writeInt(path.length).writeBytes(path).writeBytes(order.data);
      }
      output = running().exchange(input, input.readableBytes() + 32 * orders.size());
      for (Frame frame : Frame.readAll(output)) {
        if (frame.type() == FrameType.DONE) {
          Order order = orders.get(frame.handle());
          ByteBuf body = frame.body();
          String path = body.readSlice(body.readInt()).toString(UTF_8);
          ahead.put(order.data, new Filled(order, new Node(path, ByteBufUtil.getBytes(body))));
        }
      }
    } catch (IOException e) {
      LOG.debug("Cannot number sequential nodes ahead", e);
    } finally {
      input.release();
      output.release();
    }
  }

  private KeeperException report(Fault fault) {
    metrics.count(fault);
    LOG.warn("Cannot number a sequential node: {}", fault.message());
    return fault.is(EnclaveError.INTEGRITY)
        ? new KeeperException.DataInconsistencyException()
        : new KeeperException.SystemErrorException();
  }

  private byte[] call(byte[] request) throws IOException {
    try {
      return running().call(FrameType.NUMBER, request);
    } catch (EnclaveException lost) {
      return running().call(FrameType.NUMBER, request);
    }
  }

  private Enclave running() throws IOException {
    if (enclave == null || enclave.isClosed()) {
      enclave = enclaves.loaded(EnclaveKind.COUNTER, sealed);
    }
    return enclave;
  }
}
