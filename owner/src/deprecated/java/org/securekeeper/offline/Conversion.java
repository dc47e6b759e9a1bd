package org.securekeeper.offline;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.Ownership;

/** Writes a database as a new data folder, with its progress on the standard error. */
@Deprecated
public final class Conversion {
  private final org.securekeeper.owner.internal.offline.Conversion target;

  public Conversion(Database source, Codec from, Codec to) {
    target =
        new org.securekeeper.owner.internal.offline.Conversion(
            source.target(),
            from == Codec.NONE ? org.securekeeper.owner.internal.offline.Codec.NONE : from,
            to,
            (step, nodes, total) -> System.err.printf("%s %,d of %,d nodes%n", step, nodes, total));
  }

  public void rehearse() throws IOException {
    target.rehearse();
  }

  public void write(Path folder, @Nullable Ownership owner, long zxid, long epoch)
      throws IOException {
    target.write(folder, owner == null ? null : owner.target(), zxid, epoch);
  }
}
