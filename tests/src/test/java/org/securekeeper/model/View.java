package org.securekeeper.model;

import java.util.List;
import org.securekeeper.model.Entry.Write;

/**
 * What a reply shows its client: the writes and the ends of sessions so far. It lists failed writes
 * too, because a write that the host lost and one that it failed would otherwise look alike.
 */
final class View {
  static final View NOTHING = new View(List.of());

  private final List<Entry> entries;
  private final List<Entry> changes;
  private final int hash;

  private View(List<Entry> entries) {
    this.entries = entries;
    this.changes = entries.stream().filter(Entry::changesTree).toList();
    this.hash = entries.hashCode();
  }

  View with(Entry entry) {
    boolean shows = entry.changesTree() || entry instanceof Write;
    return shows ? new View(Lists.plus(entries, entry)) : this;
  }

  List<Entry> entries() {
    return entries;
  }

  /** Returns the entries that took effect. */
  List<Entry> changes() {
    return changes;
  }

  /** Returns the writes that took effect. Their count is the node's version. */
  List<Write> writes() {
    return changes.stream().filter(Write.class::isInstance).map(Write.class::cast).toList();
  }

  boolean shows(int connection, int request) {
    for (Entry change : changes) {
      if (change instanceof Write write && write.intent().isOf(connection, request)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(Object other) {
    return this == other || (other instanceof View view && entries.equals(view.entries));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return entries.toString();
  }
}
