package org.securekeeper.history.internal.ledger;

import java.io.IOException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/** Hears of each entry that a ledger accepts. After a restart, it hears of some again. */
public interface Archivist {
  Archivist NONE = (entry, before) -> {};

  /** The history just before an entry. */
  interface Before {
    byte[] head();

    /** It takes some work, and can be asked for only during the call. */
    Point point() throws MalformedMessageException;
  }

  /** Called before a ledger gets an entry. If this fails, that ledger halts without it. */
  default void prepare() throws IOException {}

  void add(Archived entry, Before before);

  /** Puts all that it has heard on disk, since a snapshot is about to make their logs needless. */
  default void sync() throws IOException {}
}
