package org.securekeeper.host.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.LoopbackDeployment;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.KeysInForce;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.StatusReport;

class FirstBytesTest implements FirstBytes.Port {
  private static final int RUOK = 0x72756f6b;

  private ProvisioningService provisioning;
  private int tlsStarts;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    var keys = new KeyFolder(folder, LoopbackDeployment.ENCLAVES.platform().images());
    var none = new KeysInForce(keys, "ab".repeat(32), null, null, newer -> {});
    provisioning =
        new ProvisioningService(
            LoopbackDeployment.ENCLAVES, none, Runnable::run, () -> Occupancy.UNKNOWN, () -> null);
  }

  @Override
  public boolean answersInClear(int word) {
    return word == RUOK;
  }

  @Override
  public boolean startTls(ChannelHandlerContext context) {
    tlsStarts++;
    return true;
  }

  @Override
  public String role() {
    return "leader";
  }

  private EmbeddedChannel connect() {
    return new EmbeddedChannel(new FirstBytes(provisioning, this));
  }

  private static ByteBuf hex(String digits) {
    return Unpooled.wrappedBuffer(HexFormat.of().parseHex(digits));
  }

  /** Sends one whole message, and returns the answer without its length. */
  private static byte[] provision(EmbeddedChannel channel, byte[] message) {
    channel.writeInbound(Unpooled.buffer().writeInt(Messages.MAGIC).writeBytes(message));
    channel.runPendingTasks();
    return ByteBufUtil.getBytes(channel.<ByteBuf>readOutbound().skipBytes(Integer.BYTES));
  }

  @Test
  void tlsCostsNothingUntilItsFirstRecordIsWholeAndLosesNoByte() {
    EmbeddedChannel channel = connect();
    for (String piece : List.of("16", "0303", "0002", "aa")) {
      channel.writeInbound(hex(piece));
    }
    assertThat(tlsStarts).isZero();
    channel.writeInbound(hex("bb"));
    assertThat(tlsStarts).isOne();
    assertThat(channel.<ByteBuf>readInbound()).isEqualTo(hex("1603030002aabb"));
  }

  @Test
  void aRecordThatIsTooLongIsNotWaitedFor() {
    connect().writeInbound(hex("1603034001"));
    assertThat(tlsStarts).isOne();
  }

  @Test
  void anAllowedWordGoesOnInClear() {
    EmbeddedChannel channel = connect();
    channel.writeInbound(Unpooled.copyInt(RUOK));
    assertThat(channel.<ByteBuf>readInbound()).isEqualTo(Unpooled.copyInt(RUOK));
  }

  @Test
  void noByteOfAPlaintextClientReachesZooKeeper() {
    EmbeddedChannel channel = connect();
    channel.writeInbound(hex("0000002d"), Unpooled.copyInt(RUOK));
    assertThat(channel.isOpen()).isFalse();
    assertThat(channel.inboundMessages()).isEmpty();
  }

  @Test
  void aResetIsKeptFromZooKeepersLogButAFaultIsNot() {
    EmbeddedChannel reset = connect();
    reset.pipeline().fireExceptionCaught(new IOException("Connection reset"));
    reset.checkException();
    assertThat(reset.isOpen()).isFalse();

    EmbeddedChannel faulty = connect();
    faulty.pipeline().fireExceptionCaught(new IllegalStateException("a fault"));
    assertThatThrownBy(faulty::checkException).hasMessage("a fault");
  }

  @Test
  void aSilentClientIsClosedAtTheDeadline() {
    EmbeddedChannel channel = connect();
    channel.freezeTime();
    channel.advanceTimeBy(Limits.HANDSHAKE_SECONDS, TimeUnit.SECONDS);
    assertThat(channel.isOpen()).isTrue();
    channel.runScheduledPendingTasks();
    assertThat(channel.isOpen()).isFalse();
  }

  @Test
  void onlyEightConversationsGoOnAtOnce() throws Exception {
    byte[] status = new Request.Status().encode();
    List<EmbeddedChannel> owners = Stream.generate(this::connect).limit(8).toList();
    for (EmbeddedChannel owner : owners) {
      assertThat(StatusReport.decode(provision(owner, status)).role()).isEqualTo("leader");
    }
    assertThatThrownBy(() -> StatusReport.decode(provision(connect(), status)))
        .hasMessageContaining("too many");

    owners.get(0).close();
    assertThat(StatusReport.decode(provision(connect(), status)).role()).isEqualTo("leader");
  }

  @Test
  void anOversizedRequestIsRefusedFromItsLengthAlone() {
    EmbeddedChannel channel = connect();
    byte[] answer = provision(channel, new WireWriter().u32(Messages.SIZE_MAX + 1).toBytes());
    assertThatThrownBy(() -> Messages.openAnswer(answer, 0)).hasMessageContaining("malformed");
    assertThat(channel.isOpen()).isFalse();
  }
}
