package org.securekeeper.host.internal.pipeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.server.Request;
import org.securekeeper.host.internal.enclave.Counter;

/**
 * Works out which numbers the sequential creates of a batch will get, so that the counter enclave
 * can name them all in one crossing. ZooKeeper still picks each number. A wrong guess, as after a
 * create that fails, costs a crossing of its own and nothing else.
 */
public final class Forecast implements Preparer.Ahead {
  /** Larger payloads gain nothing from sharing a crossing. */
  private static final int BYTES_MAX = 16 << 10;

  private final Counter counter;
  private final ToIntFunction<String> nextNumberUnder;
  private boolean pending;

  /** {@code nextNumberUnder} takes a parent's path, and counts the creates prepared so far. */
  public Forecast(Counter counter, ToIntFunction<String> nextNumberUnder) {
    this.counter = counter;
    this.nextNumberUnder = nextNumberUnder;
  }

  @Override
  public void numberAhead(List<Request> batch) {
    List<CreateRequest> creates = new ArrayList<>();
    for (Request request : batch) {
      boolean creating = request.type == OpCode.create || request.type == OpCode.create2;
      CreateRequest create = creating ? Bodies.peek(request, CreateRequest::new) : null;
      if (create != null && isWorthIt(create)) {
        creates.add(create);
      }
    }
    if (creates.size() > 1) {
      pending = true;
      counter.numberAhead(guess(creates));
    }
  }

  /** The entry enclave marks a name that waits for its number with a tilde. */
  private static boolean isWorthIt(CreateRequest create) {
    String path = create.getPath();
    return path != null
        && path.startsWith("/~", path.lastIndexOf('/'))
        && create.getData() != null
        && create.getData().length <= BYTES_MAX;
  }

  private List<Counter.Order> guess(List<CreateRequest> creates) {
    Map<String, Integer> next = new HashMap<>();
    List<Counter.Order> orders = new ArrayList<>();
    for (CreateRequest create : creates) {
      String parent = create.getPath().substring(0, create.getPath().lastIndexOf('/'));
      int number = next.computeIfAbsent(parent, nextNumberUnder::applyAsInt);
      next.put(parent, number + 1);
      orders.add(new Counter.Order(create.getPath(), create.getData(), number));
    }
    return orders;
  }

  @Override
  public void clear() {
    if (pending) {
      pending = false;
      counter.numberAhead(List.of());
    }
  }
}
