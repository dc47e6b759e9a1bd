package org.securekeeper.host.internal.pipeline;

import java.util.function.Supplier;
import org.apache.jute.Record;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;

/** Looks into a request before ZooKeeper does. */
public final class Bodies {
  private Bodies() {}

  /**
   * Null if the request is malformed. A request keeps what was parsed of it even if that failed,
   * and ZooKeeper would then not notice the failure. An entry enclave passes a body on whole or not
   * at all, so an empty one is left alone.
   */
  public static <T extends Record> @Nullable T peek(Request request, Supplier<T> kind) {
    byte[] body = request.readRequestBytes();
    return body == null || body.length == 0 ? null : request.readRequestRecordNoException(kind);
  }
}
