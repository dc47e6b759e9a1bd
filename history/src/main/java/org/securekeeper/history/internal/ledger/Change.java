package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What an entry has done to the list of one path's versions.
 *
 * @param path the stored one
 * @param after null if the list is gone
 * @param kept whether the archive is to have the value of {@code added}
 */
public record Change(
    String path,
    VersionList before,
    @Nullable VersionList after,
    @Nullable Version added,
    boolean kept) {
  static Change parse(byte[] effect) throws MalformedMessageException {
    WireReader in = new WireReader(effect);
    VersionList before = VersionList.read(in);
    VersionList after = VersionList.read(in);
    byte[] added = in.bytes(Version.SIZE);
    boolean kept = in.u32() != 0;
    boolean stays = in.u32() != 0;
    return new Change(
        new String(in.rest(), UTF_8),
        before,
        stays ? after : null,
        Arrays.equals(added, new byte[Version.SIZE]) ? null : new Version(added),
        kept);
  }
}
