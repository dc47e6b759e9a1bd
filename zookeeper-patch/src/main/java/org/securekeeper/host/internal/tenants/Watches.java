package org.securekeeper.host.internal.tenants;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.jute.Record;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.tenants.Limit;
import org.securekeeper.history.internal.tenants.Mount;
import org.securekeeper.host.internal.pipeline.Bodies;

/**
 * Holds a tenant's watches on this replica to their limit. ZooKeeper can count them only by going
 * through them all. So this adds up what is asked for, and counts when that reaches the limit.
 */
public final class Watches {
  /** A watch counts once more for each so many characters of its stored path. */
  private static final int PATH_UNIT = 1024;

  /** Beyond so many watches, counting them may take only a twentieth of the time. */
  private static final int FEW = 1000;

  private final Mount mount;
  private final Usage usage;
  private long atMost;
  private long nextCount = System.nanoTime();
  private volatile boolean hasLongPaths;

  public Watches(Mount mount, Usage usage) {
    this.mount = mount;
    this.usage = usage;
  }

  /** Whether {@code request} may set the watches that it asks for, if any. */
  public boolean admit(Request request) {
    long more = askedBy(request);
    return more == 0 || admit(more);
  }

  private synchronized boolean admit(long more) {
    long limit = mount.limit(Limit.WATCHES);
    if (atMost + more > limit && System.nanoTime() - nextCount >= 0) {
      long start = System.nanoTime();
      atMost = count();
      nextCount = atMost < FEW ? start : start + 20 * (System.nanoTime() - start);
    }
    if (atMost + more > limit) {
      usage.refused(Limit.WATCHES, limit);
      return false;
    }
    atMost += more;
    return true;
  }

  private long count() {
    long count = mount.tree().getWatchCount();
    if (hasLongPaths) {
      for (var watched : mount.tree().getWatchesByPath().toMap().entrySet()) {
        count += (long) (watched.getKey().length() / PATH_UNIT) * watched.getValue().size();
      }
    }
    return count;
  }

  private long askedBy(Request request) {
    return switch (request.type) {
      case OpCode.getData ->
          of(request, GetDataRequest::new, r -> r.getWatch() ? weigh(r.getPath()) : 0);
      case OpCode.exists ->
          of(request, ExistsRequest::new, r -> r.getWatch() ? weigh(r.getPath()) : 0);
      case OpCode.getChildren ->
          of(request, GetChildrenRequest::new, r -> r.getWatch() ? weigh(r.getPath()) : 0);
      case OpCode.getChildren2 ->
          of(request, GetChildren2Request::new, r -> r.getWatch() ? weigh(r.getPath()) : 0);
      case OpCode.addWatch -> // ZooKeeper keeps one that is not recursive for data and for children
          of(
              request,
              AddWatchRequest::new,
              r -> weigh(r.getPath()) + (r.getMode() == AddWatchMode.PERSISTENT.getMode() ? 1 : 0));
      case OpCode.setWatches ->
          of(
              request,
              SetWatches::new,
              r ->
                  weigh(r.getDataWatches())
                      + weigh(r.getExistWatches())
                      + weigh(r.getChildWatches()));
      case OpCode.setWatches2 ->
          of(
              request,
              SetWatches2::new,
              r ->
                  weigh(r.getDataWatches())
                      + weigh(r.getExistWatches())
                      + weigh(r.getChildWatches())
                      + 2 * weigh(r.getPersistentWatches())
                      + weigh(r.getPersistentRecursiveWatches()));
      default -> 0;
    };
  }

  private static <T extends Record> long of(
      Request request, Supplier<T> kind, ToLongFunction<T> weight) {
    T body = Bodies.peek(request, kind);
    return body == null ? 0 : weight.applyAsLong(body);
  }

  private long weigh(@Nullable List<String> paths) {
    return paths == null ? 0 : paths.stream().mapToLong(this::weigh).sum();
  }

  private long weigh(@Nullable String path) {
    int extra = path == null ? 0 : path.length() / PATH_UNIT;
    if (extra > 0) {
      hasLongPaths = true;
    }
    return 1L + extra;
  }
}
