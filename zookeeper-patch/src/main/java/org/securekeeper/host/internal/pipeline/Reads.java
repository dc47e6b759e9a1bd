package org.securekeeper.host.internal.pipeline;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.ZKDatabase;
import org.jspecify.annotations.Nullable;

/** Which requests an event loop may answer, and which of those take longer than microseconds. */
public final class Reads {
  enum Size {
    SMALL,
    LARGE,
    NO_READ
  }

  private static final int BYTES_MAX = 64 << 10;
  private static final int CHILDREN_MAX = 1000;

  private static final int NAME_BYTES = 64;

  private Reads() {}

  static Size sizeOf(Request request, ZKDatabase tree) {
    return switch (request.type) {
      case OpCode.ping, OpCode.exists, OpCode.getACL -> Size.SMALL;
      case OpCode.getData ->
          ofValue(nodeOf(request, GetDataRequest::new, GetDataRequest::getPath, tree));
      case OpCode.getChildren ->
          ofChildren(nodeOf(request, GetChildrenRequest::new, GetChildrenRequest::getPath, tree));
      case OpCode.getChildren2 ->
          ofChildren(nodeOf(request, GetChildren2Request::new, GetChildren2Request::getPath, tree));
      default -> Size.NO_READ;
    };
  }

  /** About how many bytes of values and names the reply will have, if the tree stays as it is. */
  public static long bytesOf(Request request, ZKDatabase tree) {
    return switch (request.type) {
      case OpCode.getData ->
          bytesOfValue(nodeOf(request, GetDataRequest::new, GetDataRequest::getPath, tree));
      case OpCode.getChildren ->
          bytesOfNames(nodeOf(request, GetChildrenRequest::new, GetChildrenRequest::getPath, tree));
      case OpCode.getChildren2 ->
          bytesOfNames(
              nodeOf(request, GetChildren2Request::new, GetChildren2Request::getPath, tree));
      default -> 0;
    };
  }

  public static long bytesOfValue(@Nullable DataNode node) {
    byte[] value = node == null ? null : node.getData();
    return value == null ? 0 : value.length;
  }

  private static long bytesOfNames(@Nullable DataNode node) {
    return node == null ? 0 : (long) node.getChildren().size() * NAME_BYTES;
  }

  private static <T extends Record> @Nullable DataNode nodeOf(
      Request request, Supplier<T> kind, Function<T, @Nullable String> pathOf, ZKDatabase tree) {
    T body = Bodies.peek(request, kind);
    String path = body == null ? null : pathOf.apply(body);
    return path == null ? null : tree.getNode(path);
  }

  private static Size ofValue(@Nullable DataNode node) {
    return bytesOfValue(node) <= BYTES_MAX ? Size.SMALL : Size.LARGE;
  }

  private static Size ofChildren(@Nullable DataNode node) {
    return node == null || node.getChildren().size() <= CHILDREN_MAX ? Size.SMALL : Size.LARGE;
  }
}
