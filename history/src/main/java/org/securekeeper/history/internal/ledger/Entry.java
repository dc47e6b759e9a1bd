package org.securekeeper.history.internal.ledger;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Effect;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * An entry of a history, taken apart. {@link Entries} writes its first part, and the ledger adds
 * the effects.
 *
 * @param time by the leader's clock, in milliseconds since 1970
 * @param failing the operation that has the error, if that is not 0
 * @param intent null for an expiry
 * @param paths the stored ones that have expired, or whose versions are forgotten
 * @param numbers those of its sequential nodes, in order
 */
public record Entry(
    long zxid,
    long time,
    long session,
    int error,
    int failing,
    @Nullable Intent intent,
    List<String> paths,
    List<Integer> numbers,
    List<Change> changes) {
  static final int HEAD_SIZE = 40;

  public static Entry parse(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    ByteBuffer head = ByteBuffer.wrap(in.bytes(HEAD_SIZE)).order(LITTLE_ENDIAN);
    Entry entry =
        new Entry(
            head.getLong(),
            head.getLong(),
            head.getLong(),
            (int) head.getLong(),
            head.getInt(),
            Intent.of(in.sized()),
            new ArrayList<>(),
            new ArrayList<>(),
            new ArrayList<>());
    while (in.hasMore()) {
      int lengthOrTag = in.u32();
      switch (lengthOrTag) {
        case Effect.NUMBER -> entry.numbers.add(new WireReader(in.sized()).u32());
        case Effect.VERSIONS -> entry.changes.add(Change.parse(in.sized()));
        default -> entry.paths.add(new String(in.bytes(lengthOrTag), UTF_8));
      }
    }
    return entry;
  }

  /** Without taking the rest apart. */
  public static long zxidOf(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong();
  }

  /** The changes that add a version. The archive has a value for each, in this order. */
  public List<Change> replacements() {
    return changes.stream().filter(change -> change.added() != null).toList();
  }
}
