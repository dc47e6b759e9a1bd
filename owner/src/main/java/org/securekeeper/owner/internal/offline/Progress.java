package org.securekeeper.owner.internal.offline;

import java.nio.file.Path;

/** Hears how far a long job on a data folder has come. */
public interface Progress {
  /** ZooKeeper's code is about to read the folder, which can take minutes. */
  default void loading(Path folder) {}

  /** Something about the folder that the user should know, and that stops nothing. */
  default void note(String text) {}

  /** {@code step} is "translated" or "compared". */
  void advanced(String step, int nodes, int total);
}
