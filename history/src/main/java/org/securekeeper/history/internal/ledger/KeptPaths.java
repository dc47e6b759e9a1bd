package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.IntentType;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * The host's copy of the ledger's lists of versions, and of what the owner has let it forget. One
 * thread changes it, and any may read it.
 */
public final class KeptPaths {
  /**
   * The most that the paths of one expiry may weigh, so that it fits beside a full index. The
   * owner's order to forget is repeated for the rest.
   */
  public static final int WEIGHT_MAX = 8 << 20;

  private static final int CHANGE_SIZE = 200;

  /**
   * What may be dropped from the archive.
   *
   * @param size the entries up to this point
   * @param zxid and the versions that were replaced up to this zxid
   * @param purged the zxid of the last entry that has purged a path
   */
  public record Horizon(long size, long zxid, long purged) {
    static final Horizon NONE = new Horizon(0, 0, 0);
  }

  /** All of it at one moment. */
  record Saved(Horizon horizon, List<Map.Entry<String, VersionList>> lists) {
    static final Saved NONE = new Saved(Horizon.NONE, List.of());

    void writeTo(WireWriter out) {
      out.u64(horizon.size).u64(horizon.zxid).u64(horizon.purged).u32(lists.size());
      lists.forEach(one -> out.sized(one.getKey().getBytes(UTF_8)).bytes(one.getValue().encode()));
    }

    static Saved read(WireReader in) throws MalformedMessageException {
      Saved saved = new Saved(new Horizon(in.u64(), in.u64(), in.u64()), new ArrayList<>());
      for (int left = in.u32(); left > 0; left--) {
        saved.lists.add(Map.entry(new String(in.sized(), UTF_8), VersionList.read(in)));
      }
      return saved;
    }
  }

  private final Map<String, VersionList> lists = new ConcurrentSkipListMap<>();
  private volatile Horizon horizon;

  KeptPaths(Saved saved) {
    horizon = saved.horizon;
    saved.lists.forEach(one -> lists.put(one.getKey(), one.getValue()));
  }

  Saved save() {
    return new Saved(horizon, List.copyOf(lists.entrySet()));
  }

  public Horizon horizon() {
    return horizon;
  }

  public int size() {
    return lists.size();
  }

  /** Null if nothing is kept of that stored path. */
  public @Nullable VersionList of(String path) {
    return lists.get(path);
  }

  /** Whether the version of {@code path} that was replaced at {@code zxid} is still in its list. */
  public boolean lists(String path, long zxid) {
    VersionList list = lists.get(path);
    return list != null && zxid > list.since();
  }

  /** Whether the owner's order to forget would change nothing. */
  public boolean hasFollowed(Intent order) {
    return order.path().isEmpty()
        ? horizon.zxid >= order.cited()
        : !lists(order.path(), order.cited());
  }

  /** The paths that the next entry of that order names. They are the same on every replica. */
  List<String> dueFor(Intent order) {
    List<String> due = new ArrayList<>();
    long weight = 0;
    var all = lists.entrySet().iterator();
    while (order.path().isEmpty() && weight < WEIGHT_MAX && all.hasNext()) {
      var one = all.next();
      if (one.getValue().since() < order.cited()) {
        due.add(one.getKey());
        weight += weightOf(one.getKey());
      }
    }
    return due;
  }

  /** The bytes that a change of its list adds to an entry. */
  public static long weightOf(String path) {
    return CHANGE_SIZE + (long) path.length();
  }

  void follow(Entry entry) {
    for (Change change : entry.changes()) {
      lists.compute(change.path(), (same, was) -> change.after());
    }
    Intent order = entry.intent();
    if (order == null || order.type() != IntentType.FORGET) {
      return;
    }
    if (!order.path().isEmpty()) {
      horizon = new Horizon(horizon.size, horizon.zxid, entry.zxid());
    } else if (order.cited() > horizon.zxid && dueFor(order).isEmpty()) {
      horizon = new Horizon(order.number(), order.cited(), horizon.purged);
    }
  }
}
