package org.securekeeper.host.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import java.io.File;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.server.DumbWatcher;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.RequestRecord;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.connection.ReplyQueue;

class AnswererTest {
  /** A connection whose replies take as long as the test likes. */
  private static final class SlowCaller extends DumbWatcher implements Caller {
    final CountDownLatch replying = new CountDownLatch(1);
    final CompletableFuture<Void> goOn = new CompletableFuture<>();

    @Override
    public int sendResponse(
        ReplyHeader header, Record body, String tag, String key, Stat stat, int opcode) {
      replying.countDown();
      goOn.join();
      return 0;
    }

    @Override
    public int getSessionTimeout() {
      return 60_000;
    }

    @Override
    public EventLoop eventLoop() {
      throw new UnsupportedOperationException();
    }

    @Override
    public ReplyQueue replies() {
      throw new UnsupportedOperationException();
    }

    @Override
    public InFlight inFlight() {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean isThrottled() {
      return false;
    }
  }

  @Test
  void aServerThatStopsWaitsForTheReadUnderWayAndAnswersNoOther(@TempDir File folder)
      throws Exception {
    ZooKeeperServer server = new ZooKeeperServer(folder, folder, 2000);
    server.startdata();
    server.startup();
    SlowCaller caller = new SlowCaller();
    try {
      Answerer answerer = new Answerer(server, true, null);
      long session = server.getSessionTracker().createSession(60_000);
      var body = RequestRecord.fromRecord(new ExistsRequest("/", false));
      Request read = new Request(caller, session, 1, OpCode.exists, body, List.of());
      var underWay = CompletableFuture.supplyAsync(() -> answerer.read(read, caller));
      caller.replying.await();

      Thread stopping = new Thread(answerer::stopReads);
      stopping.start();
      while (stopping.getState() == Thread.State.RUNNABLE) {
        Thread.onSpinWait();
      }
      assertThat(stopping.isAlive()).isTrue();
      caller.goOn.complete(null);
      stopping.join();
      assertThat(underWay.get()).isTrue();
      assertThat(answerer.read(read, caller)).isFalse();
    } finally {
      caller.goOn.complete(null);
      server.shutdown();
    }
  }
}
