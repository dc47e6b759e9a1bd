package org.securekeeper.history.internal.ledger;

import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a ledger has of the replaced versions of one path: an {@code sk_versions}.
 *
 * @param chain a hash of them all
 * @param last when the newest was replaced
 * @param since those that were replaced up to this zxid are forgotten
 */
public record VersionList(byte[] chain, long last, long since) {
  public static final VersionList NONE = new VersionList(new byte[Format.HASH_SIZE], 0, 0);

  static VersionList read(WireReader in) throws MalformedMessageException {
    return new VersionList(
        in.bytes(Format.HASH_SIZE), Long.reverseBytes(in.u64()), Long.reverseBytes(in.u64()));
  }

  public byte[] encode() {
    return new WireWriter()
        .bytes(chain)
        .u64(Long.reverseBytes(last))
        .u64(Long.reverseBytes(since))
        .toBytes();
  }
}
