package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.WireWriter;

class WitnessServerTest extends ThreeWitnesses {
  private Socket connect() throws IOException {
    Address address = Address.parse(first.address);
    return new Socket(address.host(), address.port());
  }

  private String answerTo(byte[] sent) throws IOException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(sent);
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }

  private String answerTo(int tag, int size, byte[] body) throws IOException {
    return answerTo(
        new WireWriter().u32(WitnessLink.MAGIC).u32(tag).u32(size).bytes(body).toBytes());
  }

  @Test
  void badInputGetsItsReasonAndChangesNothing() throws Exception {
    byte[] before = first.stored();
    byte[] good = empty.then("a").since(0).encode();
    int submit = WitnessLink.SUBMIT;
    assertThat(answerTo("GET / HTTP/1.0\r\n\r\n".getBytes(US_ASCII)))
        .contains("this port is a SecureKeeper witness's");
    assertThat(answerTo(99, 0, new byte[0])).contains("not one of the witnesses' protocol");
    assertThat(answerTo(submit, -1, new byte[0])).contains("at most 64 MiB");
    assertThat(answerTo(submit, 1 << 20, new byte[100])).contains("only a replica of its term");
    assertThat(answerTo(submit, good.length + 32, good)).contains("cut short");
    assertThat(answerTo(submit, 10, new byte[10])).contains("cut short");
    assertThat(answerTo(submit, good.length - 1, Arrays.copyOf(good, good.length - 1)))
        .contains("the digests do not fit");
    assertThat(answerTo(WitnessLink.ORDER, 64, new byte[64])).contains("not from its owner");
    assertThat(first.stored()).isEqualTo(before);
    first.anchor(empty.then("a"));
  }

  @Test
  void aReplicaMaySendALongBacklog() throws Exception {
    assertThat(first.anchor(empty.then("a".repeat(10_000))).status().checkpoint().size())
        .isEqualTo(10_000);
  }

  @Test
  void strangersWhoStayKeepNeitherAReplicaNorTheOwnerOut() throws Exception {
    List<WitnessLink> strangers = new ArrayList<>();
    try (WitnessLink replica = new WitnessLink(first.address)) {
      replica.submit(empty.then("a").since(0));
      for (int i = 0; i < WitnessServer.CONNECTIONS_MAX + 1; i++) {
        strangers.add(new WitnessLink(first.address));
        strangers.get(i).status();
      }
      assertThat(replica.submit(empty.then("ab").since(1)).anchor()).isNotEmpty();
      assertThat(panel().checkpoints()).hasSize(3);
      assertThatThrownBy(strangers.get(0)::status).isInstanceOf(IOException.class);
    } finally {
      strangers.forEach(WitnessLink::close);
    }
  }
}
