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

  /** Hears, on its event loop, of a request that is about to enter the pipeline. */
  default void entered(Request request) {
    inFlight().entered(request);
  }

  /** Hears of it again once its reply is in the queue. */
  default void answered(Request request) {
    inFlight().answered(request);
  }

  /** Says which request this thread is about to answer, and then null. */
  default void answering(@Nullable Request request) {}

  /** What goes into the pipeline for {@code request}; null if nothing does yet. */
  default @Nullable Request asSubmitted(Request request) {
    return request;
  }

  /** The read that is to be answered as soon as {@code write} is applied, if there is one. */
  default @Nullable Request readLoggedBy(Request write) {
    return null;
  }

  int getSessionTimeout();

  /** Whether ZooKeeper has stopped reading from this client. */
  boolean isThrottled();
}
