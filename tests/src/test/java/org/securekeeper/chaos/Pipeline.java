package org.securekeeper.chaos;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.securekeeper.kit.RawClient;

/** One connection to one replica, which sends writes without waiting for their replies. */
final class Pipeline implements AutoCloseable {
  private final RawClient raw;
  private int xid;

  Pipeline(SSLContext tls, int port) throws IOException {
    raw = new RawClient(tls, port);
  }

  void handshake() throws IOException {
    raw.socket.startHandshake();
  }

  ConnectResponse start(int timeoutMillis) throws IOException {
    return resume(new ConnectResponse(0, timeoutMillis, 0, new byte[16], false));
  }

  ConnectResponse resume(ConnectResponse session) throws IOException {
    raw.send(
        RawClient.encode(
            new ConnectRequest(
                0, 0, session.getTimeOut(), session.getSessionId(), session.getPasswd(), false)));
    byte[] reply = raw.receive();
    ConnectResponse opened =
        reply == null ? new ConnectResponse() : RawClient.decode(reply, new ConnectResponse());
    if (opened.getTimeOut() <= 0) {
      throw new IOException("the replica has not opened the session");
    }
    return opened;
  }

  /** On a connection that the replica has closed, it gets no reply. */
  void create(String path, CreateMode mode) {
    try {
      raw.send(
          RawClient.encode(
              new RequestHeader(++xid, OpCode.create),
              new CreateRequest(path, new byte[1], OPEN_ACL_UNSAFE, mode.toFlag())));
    } catch (IOException closed) {
      return;
    }
  }

  /** Reads the replies to {@code sent} writes, up to the first that an outage has failed. */
  int acknowledged(int sent) throws IOException {
    return acknowledged(sent, Workload.OUTAGES);
  }

  int acknowledged(int sent, Set<Code> outages) throws IOException {
    for (int i = 0; i < sent; i++) {
      byte[] reply = raw.receive();
      Code outcome =
          reply == null
              ? Code.CONNECTIONLOSS
              : Code.get(RawClient.<ReplyHeader>decode(reply, new ReplyHeader()).getErr());
      if (outcome != Code.OK) {
        assertThat(outcome).isIn(outages);
        return i;
      }
    }
    return sent;
  }

  /** Whether no reply comes within that time. The connection is of no use afterwards. */
  boolean staysSilent(int millis) throws IOException {
    raw.socket.setSoTimeout(millis);
    try {
      return raw.receive() == null;
    } catch (SocketTimeoutException silence) {
      return true;
    }
  }

  void endSession() throws IOException {
    raw.send(RawClient.encode(new RequestHeader(++xid, OpCode.closeSession)));
    raw.receive();
  }

  @Override
  public void close() {
    try {
      raw.close();
    } catch (IOException alreadyGone) {
      return;
    }
  }
}
