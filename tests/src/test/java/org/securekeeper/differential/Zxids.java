package org.securekeeper.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Turns a server's zxids into stock's. In a verified deployment each connect and each sync is a
 * transaction too, and all later zxids are that much higher.
 */
final class Zxids {
  private final List<Long> extra = new ArrayList<>();

  private final boolean compared;

  /** Where reads are logged, so many are transactions that every zxid counts as 0 instead. */
  Zxids(boolean compared) {
    this.compared = compared;
  }

  /** They must come in order. */
  void addExtra(long zxid) {
    extra.add(zxid);
  }

  long ofStock(long zxid) {
    int found = Collections.binarySearch(extra, zxid);
    return compared ? zxid - (found >= 0 ? found + 1 : -found - 1) : 0;
  }
}
