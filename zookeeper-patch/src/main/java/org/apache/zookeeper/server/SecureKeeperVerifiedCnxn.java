package org.apache.zookeeper.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.audit.AuditHelper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ReplyHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SyncRequest;
import org.apache.zookeeper.proto.SyncResponse;
import org.apache.zookeeper.server.ServerCnxn.DisconnectReason;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Question;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.host.internal.archive.Inquiry;
import org.securekeeper.host.internal.connection.EnclaveTls;
import org.securekeeper.host.internal.connection.HeldReplies;
import org.securekeeper.host.internal.connection.LoggedReads;
import org.securekeeper.host.internal.connection.Passwords;
import org.securekeeper.host.internal.connection.Turns;
import org.securekeeper.host.internal.connection.Xids;
import org.securekeeper.host.internal.enclave.Fault;
import org.securekeeper.host.internal.enclave.Metrics;
import org.securekeeper.host.internal.pipeline.Bodies;
import org.securekeeper.host.internal.verified.Errand;
import org.securekeeper.host.internal.verified.Questions;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.host.internal.verified.Witnesses;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.WireWriter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection of a verified deployment. It commits an open before it answers the connect request,
 * and gives each reply the voucher that the entry enclave will ask for.
 */
final class SecureKeeperVerifiedCnxn extends SecureKeeperCnxn implements HeldReplies.Client {
  private static final Logger LOG = LoggerFactory.getLogger(SecureKeeperVerifiedCnxn.class);

  private static final int UNAUTHENTICATED =
      KeeperException.Code.SESSIONCLOSEDREQUIRESASLAUTH.intValue();

  private enum Phase {
    NEW,
    /** A four-letter word has come. */
    PLAIN,
    CONNECTING,
    OPENING,
    OPEN
  }

  private record Answering(Request request, Thread thread) {}

  private final VerifiedHistory history;
  private final Witnesses witnesses;
  private final HeldReplies held;
  private volatile Phase phase = Phase.NEW;
  private volatile @Nullable Intent open;
  private volatile @Nullable Answering answering;

  /** Whether the last request to come in, which ZooKeeper may refuse on the spot, is a write. */
  private boolean lastWrites; // on the event loop

  /** Whether ZooKeeper has refused a write so. Its reply will close the connection. */
  private volatile boolean refusing;

  private final LoggedReads loggedReads = new LoggedReads();
  private final Xids xids = new Xids();
  private volatile @Nullable UUID incarnation;

  /** ZooKeeper answers a session's requests one at a time, and only those answers use this. */
  private long position;

  SecureKeeperVerifiedCnxn(
      Channel channel,
      @Nullable ZooKeeperServer server,
      NettyServerCnxnFactory factory,
      Metrics metrics,
      Turns turns,
      VerifiedHistory history) {
    super(channel, server, factory, metrics, turns);
    this.history = history;
    this.witnesses = history.witnesses();
    this.held = new HeldReplies(witnesses, replies(), this);
    channel.closeFuture().addListener(closed -> held.drop());
  }

  @Override
  public byte[] greeting() {
    Voucher voucher = history.greeting();
    incarnation = voucher == null ? null : voucher.incarnation();
    return new WireWriter().sized(voucher == null ? new byte[0] : voucher.bytes()).toBytes();
  }

  /** A first message is a four-letter word, or else has a length, an open and a connect request. */
  @Override
  void processMessage(ByteBuf requests) {
    if (phase != Phase.NEW || !requests.isReadable()) {
      super.processMessage(requests);
    } else if (requests.getByte(requests.readerIndex()) >= 'a') {
      phase = Phase.PLAIN;
      super.processMessage(requests);
    } else if (zkServer == null || incarnation == null || !history.fault().isEmpty()) {
      close(DisconnectReason.SERVER_SHUTDOWN);
    } else {
      int size = requests.readInt() - Intent.OPEN_SIZE;
      open = Intent.behind(ByteBufUtil.getBytes(requests.readSlice(Intent.OPEN_SIZE)));
      ByteBuf connect = Unpooled.buffer(Integer.BYTES + size).writeInt(size).writeBytes(requests);
      Passwords.restore(connect, zkServer::generatePasswd);
      phase = Phase.CONNECTING;
      try {
        super.processMessage(connect);
      } finally {
        connect.release();
      }
    }
  }

  /** Only the reply to a connect request, a four-letter word's text and the end come this way. */
  @Override
  @SuppressWarnings("ReferenceEquality") // closeConn is a marker
  public void sendBuffer(ByteBuffer... buffers) {
    if (buffers[0] == ServerCnxnFactory.closeConn) {
      if (!refusing) {
        held.then(() -> super.sendBuffer(buffers));
      }
    } else if (phase != Phase.CONNECTING) {
      super.sendBuffer(buffers);
    } else if (Passwords.isExpiry(buffers[0])) {
      held.add(lengthApart(buffers[0]), null);
    } else {
      phase = Phase.OPENING;
      submit(new Errand(this, open, 0, (error, voucher) -> opened(buffers[0], error, voucher)));
    }
  }

  private static ByteBuffer[] lengthApart(ByteBuffer message) {
    return new ByteBuffer[] {
      message.slice(0, Integer.BYTES), message.slice(Integer.BYTES, message.limit() - Integer.BYTES)
    };
  }

  private void submit(Errand errand) {
    eventLoop().execute(() -> zkServer.submitRequest(errand));
  }

  private void opened(ByteBuffer reply, int error, @Nullable Voucher voucher) {
    Intent intent = Objects.requireNonNull(open);
    if (error == KeeperException.Code.SESSIONEXPIRED.intValue()) {
      Passwords.expire(reply);
      held.add(lengthApart(reply), null);
      sendCloseSession();
    } else if (voucher == null || !voucher.incarnation().equals(incarnation)) {
      abandon("its open was refused, or its ledger lost");
    } else {
      position = voucher.from();
      boolean starts = intent.type() == IntentType.START;
      Passwords.setBirth(reply, starts ? history.books().checkpoint().zxid() : intent.cited());
      held.add(lengthApart(reply), voucher);
      held.then(() -> eventLoop().execute(this::takeRequests));
    }
  }

  private void takeRequests() {
    replies().flush(); // the enclave must have seen the reply
    phase = Phase.OPEN;
    enableRecv();
    ChannelHandlerContext tls = getChannel().pipeline().context(EnclaveTls.class);
    if (tls != null) {
      ((EnclaveTls) tls.handler()).resume(tls);
    }
  }

  @Override
  long unsent() {
    return super.unsent() + held.size();
  }

  @Override
  public void enableRecv() {
    if (phase != Phase.OPENING && !held.isFull()) {
      super.enableRecv();
    }
  }

  /** A sync is a write here, so that what follows it is as fresh as the witnesses. */
  @Override
  public @Nullable Request asSubmitted(Request request) {
    SyncRequest sync = request.type == OpCode.sync ? Bodies.peek(request, SyncRequest::new) : null;
    if (sync == null) {
      return loggedReads.pair(request);
    }
    Errand errand =
        standIn(request.cxid, request.readRequestBytes(), 0, new SyncResponse(sync.getPath()));
    errand.setLargeRequestSize(request.getLargeRequestSize());
    return errand;
  }

  @Override
  public @Nullable Request readLoggedBy(Request write) {
    return loggedReads.take(write);
  }

  /** Commits the intent behind {@code body} alone, and then answers the request. */
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no body, and for no cache
  private Errand standIn(int xid, byte[] body, int failure, @Nullable Record success) {
    return new Errand(
        this,
        Intent.behind(body),
        failure,
        (error, voucher) -> {
          ReplyHeader header = new ReplyHeader(xid, zkServer.getLastProcessedZxid(), error);
          try {
            vouched(
                header,
                serialize(header, error == 0 ? success : null, "", null, null, -1),
                voucher);
          } catch (IOException e) {
            abandon("its reply cannot be written");
          }
          if (failure != 0) {
            refusing = false;
            sendCloseSession();
          }
        });
  }

  @Override
  public void incrOutstandingAndCheckThrottle(RequestHeader header) {
    lastWrites = Questions.isWrite(header.getType());
    xids.note(header);
    super.incrOutstandingAndCheckThrottle(header);
  }

  /** ZooKeeper looks for a failure in the header, where an envelope hides it. */
  @Override
  public void answering(@Nullable Request request) {
    answering = request == null ? null : new Answering(request, Thread.currentThread());
    if (request != null && request.getHdr() != null && request.getHdr().getType() == OpCode.multi) {
      int error = Errand.errorIn(request);
      if (error != 0) {
        request.setException(KeeperException.create(KeeperException.Code.get(error)));
        AuditHelper.addAuditLog(request, new DataTree.ProcessTxnResult(), true);
      }
    }
  }

  @Override
  @SuppressWarnings("NullAway") // ZooKeeper takes null for no body
  public int sendResponse(
      ReplyHeader header, @Nullable Record body, String tag, String cacheKey, Stat stat, int opCode)
      throws IOException {
    Answering now = answering;
    boolean isAnswer =
        now != null && now.thread == Thread.currentThread() && now.request.cxid == header.getXid();
    Request request = now != null && isAnswer ? now.request : null;
    if (isStale() || request instanceof Errand || (request == null && failsLater(header))) {
      return 0;
    }
    if (request != null && request.type == OpCode.multi && Errand.errorIn(request) != 0) {
      header.setErr(Errand.errorIn(request));
    }
    Inquiry inquiry = request == null ? null : SecureKeeperInquiry.in(request, header);
    if (request != null && inquiry != null) {
      inquire(inquiry, request, header);
      return 0;
    }
    boolean hasBody = header.getErr() == 0 || request == null;
    ByteBuffer[] reply = serialize(header, hasBody ? body : null, tag, cacheKey, stat, opCode);
    int size = reply[0].getInt(0);
    List<Question> questions =
        request == null ? null : Questions.of(request, header.getErr(), body);
    if (request != null && hasIntent(request)) {
      vouched(header, reply, history.voucherOf(request.getHdr()));
    } else if (request != null && hasLostSession(request)) {
      abandon("its session has ended");
    } else if (questions != null || header.getErr() == UNAUTHENTICATED) {
      vouched(
          header,
          reply,
          history.books().vouch(questions == null ? List.of() : questions, position));
      witnesses.hurry();
    } else if (witnesses.isClosed()) {
      abandon("the owner has named other witnesses");
    } else {
      held.add(reply, null);
      decrOutstandingAndCheckThrottle(header);
    }
    return size;
  }

  private void inquire(Inquiry inquiry, Request request, ReplyHeader header) {
    var answer = new SecureKeeperInquiry(inquiry, request, zkServer, history);
    if (!answer.isVouchedBy(incarnation) || witnesses.isClosed()) {
      abandon("the ledger that opened it has no voucher for its reply");
      return;
    }
    position = Math.max(position, answer.point());
    answer.send(header, held, this);
    decrOutstandingAndCheckThrottle(header);
  }

  /**
   * Where authentication is enforced, ZooKeeper refuses a request before it enters the pipeline. A
   * client may hear that a write has failed only once the history says so too.
   */
  private boolean failsLater(ReplyHeader header) {
    if (header.getErr() != UNAUTHENTICATED || !lastWrites) {
      return false;
    }
    refusing = true;
    submit(
        standIn(header.getXid(), SecureKeeperInternals.lastRequestOf(this), UNAUTHENTICATED, null));
    return true;
  }

  /** A malformed write has neither a body nor an intent. The gate may have refused another. */
  private static boolean hasIntent(Request request) {
    return Questions.isWrite(request.type)
        && request.getHdr() != null
        && (request.getHdr().getType() == OpCode.multi || request.readRequestBytes().length > 0);
  }

  /** ZooKeeper would say that it has no ephemerals, and the ledger that it is absent. */
  private boolean hasLostSession(Request request) {
    return request.type == OpCode.getEphemerals && !history.books().hasSession(request.sessionId);
  }

  private void vouched(ReplyHeader header, ByteBuffer[] reply, @Nullable Voucher voucher) {
    if (voucher == null || !voucher.incarnation().equals(incarnation) || witnesses.isClosed()) {
      abandon("the ledger that opened it has no voucher for its reply");
    } else if (!isStale()) {
      position = Math.max(position, voucher.from());
      held.add(reply, voucher);
      decrOutstandingAndCheckThrottle(header);
    }
  }

  @Override
  public void abandon(String why) {
    LOG.debug("Closing the connection of session 0x{}: {}", Long.toHexString(getSessionId()), why);
    close(DisconnectReason.SERVER_SHUTDOWN);
  }

  /** A reply that was on its way when the witnesses changed has anchors that no longer count. */
  @Override
  public void failed(Fault fault) {
    if (!witnesses.isClosed() && !xids.areAmbiguous()) {
      history.lies().count(fault.kind());
    }
  }
}
