package org.securekeeper.protocol.internal.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/** The bytes here are those of release 1. Owners and replicas of any two releases must agree. */
class MessagesTest {
  private static final byte[] A = {0x0a};
  private static final byte[] B = {0x0b};

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  private static byte[] withoutLength(byte[] message) throws Exception {
    return new WireReader(message).sized();
  }

  @Test
  void requestsHaveTheirReleasedBytes() {
    assertThat(hex(new Request.Status().encode())).isEqualTo("0000000a" + "00000006737461747573");
    assertThat(hex(new Request.Challenge(A, B).encode()))
        .isEqualTo("00000017" + "000000096368616c6c656e6765" + "000000010a" + "000000010b");
    var bundles = PerKind.of(Map.of(EnclaveKind.COUNTER, B, EnclaveKind.ENTRY, A));
    assertThat(hex(new Request.Install(bundles).encode()))
        .isEqualTo("00000015" + "00000007696e7374616c6c" + "000000010a" + "000000010b");
  }

  @Test
  void offersListTheEntryEnclaveFirst() throws Exception {
    byte[] answer =
        HexFormat.of().parseHex("000000026f6b" + "000000010a" + "00000000" + "00000000000000010b");
    PerKind<Offer> offers = Offer.decode(answer);
    assertThat(offers.get(EnclaveKind.ENTRY).claims()).isEqualTo(A);
    assertThat(offers.get(EnclaveKind.COUNTER).evidence()).isEqualTo(B);
    assertThat(withoutLength(Offer.encode(offers))).isEqualTo(answer);
  }

  @Test
  void aRequestWithAnUnknownVerbOrTooFewValuesIsMalformed() {
    for (String verb : List.of("", "hello", Messages.CHALLENGE, Messages.INSTALL)) {
      assertThatThrownBy(() -> Request.decode(withoutLength(Messages.encode(verb, List.of(A)))))
          .isInstanceOf(MalformedMessageException.class);
    }
  }

  @Test
  void aReplicasReasonIsCutShortAndCannotSteerATerminal() {
    byte[] refusal = Messages.refusal("\u001b[2J\n" + "x".repeat(1000));
    assertThatThrownBy(() -> Messages.openAnswer(withoutLength(refusal), 0))
        .isInstanceOf(RefusedException.class)
        .hasMessage("the replica says: ?[2J?" + "x".repeat(295));
  }

  @Test
  void anAnswerWithTheWrongNumberOfValuesIsRefused() {
    assertThatThrownBy(() -> Offer.decode(withoutLength(Messages.encode(Messages.OK, List.of(A)))))
        .isInstanceOf(RefusedException.class);
  }

  @Test
  void aStatusReportKeepsPlainWordsOnly() throws Exception {
    var sent = new StatusReport(new Manifest(A), "lead\ner", "VIRTUAL", B);
    StatusReport received = StatusReport.decode(withoutLength(sent.encode()));
    assertThat(received.role()).isEqualTo("?");
    assertThat(received.platform()).isEqualTo("VIRTUAL");
    assertThat(received.manifest().fields()).isEqualTo(A);
    assertThat(received.measurement()).isEqualTo(B);
  }

  @Test
  void theOccupancyIsAskedForUnderAVerbThatEveryReleaseKnows() throws Exception {
    byte[] request = new Request.CountClients().encode();
    assertThat(hex(request))
        .isEqualTo("00000017" + "00000006737461747573" + "000000096f63637570616e6379");
    assertThat(Request.decode(withoutLength(request))).isEqualTo(new Request.CountClients());
    assertThat(Request.decode(withoutLength(Messages.encode(Messages.STATUS, List.of(A)))))
        .isEqualTo(new Request.Status());
  }

  @Test
  void anOccupancyHasFixedBytesAndAnyOtherAnswerLeavesItUnknown() throws Exception {
    byte[] answer = withoutLength(new Occupancy(1, 2).encode());
    assertThat(hex(answer)).isEqualTo("000000026f6b" + "00000008" + "00000001" + "00000002");
    assertThat(Occupancy.decode(answer)).isEqualTo(new Occupancy(1, 2));
    byte[] status = new StatusReport(new Manifest(A), "leader", "VIRTUAL", B).encode();
    for (byte[] other : List.of(status, Messages.refusal("no"))) {
      assertThat(Occupancy.decode(withoutLength(other))).isEqualTo(Occupancy.UNKNOWN);
    }
  }
}
