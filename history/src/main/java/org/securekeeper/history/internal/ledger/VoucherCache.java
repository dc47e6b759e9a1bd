package org.securekeeper.history.internal.ledger;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Shows;

/**
 * Vouchers for the nodes that were read last, so that most reads cost no crossing into the ledger.
 * Reads may use it side by side, but never beside a write. The last of two that share a place wins.
 */
final class VoucherCache {
  private static final int PATHS = 1 << 16;
  private static final int PATH_LENGTH_MAX = 512;

  /** Each path has a place for a Stat, for data, and for a listing without and with its Stat. */
  private static final int WAYS = 4;

  private record Entry(Question question, Voucher voucher) {}

  /** Empty while no ledger runs, since it takes a megabyte. */
  private volatile @Nullable Entry[] entries = new Entry[0];

  @Nullable Voucher get(Question question) {
    @Nullable Entry[] all = entries;
    int place = placeOf(question);
    Entry found = place < 0 || all.length == 0 ? null : all[place];
    return found != null && found.question.equals(question) ? found.voucher : null;
  }

  void put(Question question, Voucher voucher) {
    @Nullable Entry[] all = entries;
    int place = placeOf(question);
    if (place >= 0 && all.length > 0) {
      all[place] = new Entry(question, voucher);
    }
  }

  /** The root's path is empty. */
  void forget(String path) {
    @Nullable Entry[] all = entries;
    if (all.length > 0) {
      Arrays.fill(all, firstPlaceOf(path), firstPlaceOf(path) + WAYS, null);
    }
  }

  /** For a new incarnation. */
  void open() {
    entries = new Entry[PATHS * WAYS];
  }

  void close() {
    entries = new Entry[0];
  }

  /** Negative for what can change without a change to that very node, and for long paths. */
  private static int placeOf(Question question) {
    String path = question.path();
    int shows = question.shows();
    if (path == null
        || path.length() > PATH_LENGTH_MAX
        || (shows & (Shows.COUNT | Shows.VERSIONS)) != 0) {
      return -1;
    }
    boolean listing = (shows & Shows.MEMBERS) != 0;
    boolean more = (shows & (listing ? Shows.STAT : Shows.DATA)) != 0;
    return firstPlaceOf(path) + (listing ? 2 : 0) + (more ? 1 : 0);
  }

  private static int firstPlaceOf(String path) {
    return (path.hashCode() & (PATHS - 1)) * WAYS;
  }
}
