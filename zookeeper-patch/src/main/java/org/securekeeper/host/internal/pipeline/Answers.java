package org.securekeeper.host.internal.pipeline;

import java.io.Flushable;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestProcessor;
import org.apache.zookeeper.server.ZKDatabase;

/**
 * ZooKeeper's last processor, which an event loop may also call with a read. The thread that
 * applies writes must call {@link #flush} before it waits for more.
 */
public interface Answers extends RequestProcessor, Flushable {
  @Override
  void processRequest(Request request);

  /** Sends the replies to the last writes, which thus share one wake-up of each event loop. */
  @Override
  void flush();

  /** What a client's request is answered from. */
  ZKDatabase dataFor(Request request);

  /** Answers a read on this thread. Returns false if it must go through the pipeline instead. */
  boolean read(Request request, Caller caller);

  /**
   * No event loop reads a tree once this has returned. A server that stops goes on to apply all of
   * its log, committed or not, and calls itself running until it has. Where a history is verified,
   * no write is applied either, or the witnesses would take those before it for committed.
   */
  void stopReads();
}
