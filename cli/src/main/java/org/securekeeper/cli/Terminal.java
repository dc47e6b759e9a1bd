package org.securekeeper.cli;

import java.nio.file.Path;
import org.securekeeper.owner.internal.offline.Database;
import org.securekeeper.owner.internal.offline.Progress;

/** What several commands print in the same way. */
final class Terminal {
  /** On the standard error, so that the standard output holds only the result. */
  static final Progress PROGRESS =
      new Progress() {
        @Override
        public void loading(Path folder) {
          System.err.println("loading " + printable(folder.toString()));
        }

        @Override
        public void note(String text) {
          System.err.println(printable(text));
        }

        @Override
        public void advanced(String step, int nodes, int total) {
          System.err.printf("%s %,d of %,d nodes%n", step, nodes, total);
        }
      };

  private Terminal() {}

  /** Text from a user or a host, made harmless to a terminal. */
  static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  static String summary(Database database) {
    return "%,d nodes and %,d sessions up to zxid 0x%x"
        .formatted(database.size(), database.sessions().size(), database.zxid());
  }
}
