package org.securekeeper.host.internal.pipeline;

import io.netty.channel.EventLoop;
import org.securekeeper.host.internal.connection.ReplyQueue;

/** What the short path needs of the connection that a request came from. */
public interface Caller {
  EventLoop eventLoop();

  ReplyQueue replies();

  InFlight inFlight();

  int getSessionTimeout();

  /** Whether ZooKeeper has stopped reading from this client. */
  boolean isThrottled();
}
