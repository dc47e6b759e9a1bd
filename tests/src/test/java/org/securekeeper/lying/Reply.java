package org.securekeeper.lying;

import static org.securekeeper.kit.RawClient.encode;

import java.util.List;
import org.apache.jute.Record;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.proto.ReplyHeader;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.lying.Witnesses.Anchor;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What the host of a verified deployment gives an entry enclave for one request.
 *
 * @param body null if there is none
 * @param anchors one in the place of each witness
 */
record Reply(int error, Record body, Voucher voucher, List<Anchor> anchors) {
  /** Before any witness has been asked. */
  Reply(int error, Record body, Voucher voucher) {
    this(error, body, voucher, List.of());
  }

  /** A success with this body, under the same voucher. */
  Reply saying(Record other) {
    return new Reply(0, other, voucher, anchors);
  }

  Reply failing(Code code) {
    return new Reply(code.intValue(), null, voucher, anchors);
  }

  /** With the voucher and the anchors of {@code other}. */
  Reply vouchedAs(Reply other) {
    return new Reply(error, body, other.voucher, other.anchors);
  }

  Reply anchoredBy(List<Anchor> others) {
    return new Reply(error, body, voucher, others);
  }

  /** {@code header} is null for the reply to a connect request. */
  byte[] bytes(ReplyHeader header) {
    WireWriter proof = new WireWriter().bytes(voucher.bytes());
    anchors.forEach(anchor -> proof.bytes(anchor.encode()));
    return new WireWriter()
        .sized(proof.toBytes())
        .bytes(header == null ? new byte[0] : encode(header))
        .bytes(body == null ? new byte[0] : encode(body))
        .toBytes();
  }
}
