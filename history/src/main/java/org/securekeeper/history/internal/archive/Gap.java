package org.securekeeper.history.internal.archive;

/** The entries after the point {@code from} up to {@code to}, which an archive lacks. */
public record Gap(long from, long to) {
  public long size() {
    return to - from;
  }

  @Override
  public String toString() {
    return size() == 1 ? "entry " + to : "the entries %d to %d".formatted(from + 1, to);
  }
}
