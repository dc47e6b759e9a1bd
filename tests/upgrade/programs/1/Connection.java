import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.server.ServerMetrics;
import org.securekeeper.host.EnclaveTls;
import org.securekeeper.host.FirstBytes;
import org.securekeeper.host.RecordWriter;
import org.securekeeper.host.Replica;
import org.securekeeper.host.ReplyQueue;
import org.securekeeper.host.Wire;

/** The host's Netty handlers, with this class where ZooKeeper would be, and no socket. */
final class Connection implements FirstBytes.Port, EnclaveTls.Client, ReplyQueue.Source {
  private static final int RUOK = ByteBuffer.wrap("ruok".getBytes(UTF_8)).getInt();

  private final Replica replica;
  private final EmbeddedChannel server;
  private final EmbeddedChannel client;
  private EnclaveTls tls;

  Connection(Replica replica, Path credentials) throws IOException {
    this.replica = replica;
    server = accept();
    client =
        new EmbeddedChannel(
            SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(credentials.resolve("ca.pem").toFile())
                .keyManager(
                    credentials.resolve("cert.pem").toFile(),
                    credentials.resolve("key.pem").toFile())
                .build()
                .newHandler(server.alloc()));
  }

  /** Opens a session. Returns a sequential create as it leaves the entry enclave. */
  CreateRequest serve() throws IOException {
    carry();
    Script.say("handshake", tls.handshake().isDone(), tls.handshake().isCompletedExceptionally());
    Script.say(
        "pipeline",
        server.pipeline().get(FirstBytes.class),
        server.pipeline().get(EnclaveTls.class) == tls);
    send(new ConnectRequest(0, 0, 30_000, 0, new byte[16], false));
    Script.say("asked for", read(server, new ConnectRequest()).getTimeOut());

    ReplyQueue replies = new ReplyQueue(server, this);
    byte[] reply = message(new ConnectResponse(0, 20_000, 42, new byte[16], false));
    replies.add(new ByteBuffer[] {ByteBuffer.wrap(reply)});
    replies.finish(() -> Script.say("finished", replies.isHolding()));
    carry();
    Script.say("session", read(client, new ConnectResponse()).getSessionId());
    Map<String, Object> metrics = new TreeMap<>();
    ServerMetrics.getMetrics().getMetricsProvider().dump(metrics::put);
    Script.say(
        "metrics",
        metrics.get("securekeeper_batched_replies"),
        metrics.get("securekeeper_enclaves_in_use"));

    int flags = CreateMode.PERSISTENT_SEQUENTIAL.toFlag();
    send(
        new RequestHeader(1, ZooDefs.OpCode.create),
        new CreateRequest("/job-", "work".getBytes(UTF_8), ZooDefs.Ids.OPEN_ACL_UNSAFE, flags));
    CreateRequest pending = read(server, new CreateRequest(), new RequestHeader());
    server.close();
    for (String first : List.of("ruok", "\0\0\0-", "\u0016\3\1\0\4junk")) {
      EmbeddedChannel other = accept();
      other.writeInbound(Unpooled.copiedBuffer(first, UTF_8));
      Script.say("first bytes", other.isOpen(), other.inboundMessages().size());
    }
    return pending;
  }

  private EmbeddedChannel accept() {
    return new EmbeddedChannel(new FirstBytes(replica.provisioning(), this));
  }

  private static byte[] message(Record... records) throws IOException {
    var bytes = new ByteArrayOutputStream();
    for (Record record : records) {
      bytes.writeBytes(RecordWriter.serialize(record));
    }
    return Wire.join(List.of(bytes.toByteArray()));
  }

  private void send(Record... records) throws IOException {
    client.writeOutbound(Unpooled.wrappedBuffer(message(records)));
    carry();
  }

  private static <T extends Record> T read(EmbeddedChannel channel, T body, Record... headers)
      throws IOException {
    var archive =
        BinaryInputArchive.getArchive(new ByteBufInputStream(drain(channel.inboundMessages())));
    archive.readInt("length");
    for (Record header : headers) {
      header.deserialize(archive, "");
    }
    body.deserialize(archive, "");
    return body;
  }

  private void carry() {
    while (!client.outboundMessages().isEmpty() || !server.outboundMessages().isEmpty()) {
      server.writeInbound(drain(client.outboundMessages()));
      client.writeInbound(drain(server.outboundMessages()));
    }
  }

  private static ByteBuf drain(Queue<Object> messages) {
    ByteBuf all = Unpooled.buffer();
    while (!messages.isEmpty()) {
      all.writeBytes((ByteBuf) messages.remove());
    }
    return all;
  }

  @Override
  public boolean answersInClear(int word) {
    return word == RUOK;
  }

  @Override
  public void startTls(ChannelHandlerContext context) {
    tls = new EnclaveTls(replica, this);
    context.pipeline().addAfter(context.name(), null, tls);
  }

  @Override
  public String role() {
    return "embedded";
  }

  @Override
  public boolean authenticate(Certificate[] chain) {
    Script.say("authenticate", ((X509Certificate) chain[0]).getSubjectX500Principal());
    return true;
  }

  @Override
  public void handshakeFailed() {
    Script.say("handshake failed");
  }

  @Override
  public boolean isThrottled() {
    return false;
  }

  @Override
  public void hold() {
    Script.say("hold");
  }

  @Override
  public void release() {
    Script.say("release");
  }

  @Override
  public void sent(int replies) {
    replica.metrics().countBatch(replies);
  }
}
