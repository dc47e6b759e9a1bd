package org.securekeeper.host.internal.pipeline;

import io.netty.channel.EventLoop;
import org.apache.zookeeper.server.Request;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.connection.ReplyQueue;

/** What the short path needs of the connection that a request came from. */
public interface Caller {
  EventLoop eventLoop();

  ReplyQueue replies();

  InFlight inFlight();

  /** Says which request this thread is about to answer, and then null. */
  default void answering(@Nullable Request request) {}

  /** What goes into the pipeline for {@code request}. */
  default Request asSubmitted(Request request) {
    return request;
  }

  int getSessionTimeout();

  /** Whether ZooKeeper has stopped reading from this client. */
  boolean isThrottled();
}
