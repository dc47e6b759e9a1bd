package org.securekeeper.history.internal.archive;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The few files of an archive that were used last. They are no channels, because ZooKeeper
 * interrupts its threads, and that would close one.
 */
final class OpenFiles implements AutoCloseable {
  private static final int OPEN_MAX = 8;

  private final Map<Path, RandomAccessFile> open = new LinkedHashMap<>(OPEN_MAX, 1, true);

  /** Ready to read or write at {@code offset}. It is good until the next call. */
  RandomAccessFile at(Path file, long offset) throws IOException {
    RandomAccessFile known = open.get(file);
    if (known == null) {
      if (open.size() == OPEN_MAX) {
        forget(open.keySet().iterator().next());
      }
      known = new RandomAccessFile(file.toFile(), "rw");
      open.put(file, known);
    }
    known.seek(offset);
    return known;
  }

  void forget(Path file) throws IOException {
    RandomAccessFile known = open.remove(file);
    if (known != null) {
      known.close();
    }
  }

  /** Waits until what was written to {@code file} is on disk. Any thread may call it. */
  static void sync(Path file) throws IOException {
    try (FileInputStream in = new FileInputStream(file.toFile())) {
      in.getFD().sync();
    }
  }

  @Override
  public void close() throws IOException {
    for (Path file : List.copyOf(open.keySet())) {
      forget(file);
    }
  }
}
