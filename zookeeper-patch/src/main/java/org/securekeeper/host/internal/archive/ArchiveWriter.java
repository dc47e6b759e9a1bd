package org.securekeeper.host.internal.archive;

import java.io.IOException;
import org.apache.zookeeper.server.ExitCode;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Archivist;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the archive a ledger's entries. If it cannot, the replica stops, as it does when it cannot
 * write its log. No snapshot is finished from then on, so the next start finds them in that log.
 */
public final class ArchiveWriter implements Archivist {
  private static final Logger LOG = LoggerFactory.getLogger(ArchiveWriter.class);

  private final Archive archive;
  private volatile @Nullable IOException failure;
  private boolean warned;

  private final boolean stopsReplica;

  /** Unless it {@code stopsReplica}, a failure halts only the ledger. */
  public ArchiveWriter(Archive archive, boolean stopsReplica) {
    this.stopsReplica = stopsReplica;
    this.archive = archive;
  }

  @Override
  public void prepare() throws IOException {
    if (failure != null && !stopsReplica) {
      throw new MachineException("its archive cannot be written: " + failure.getMessage(), failure);
    }
  }

  @Override
  public void add(Archived entry, Before before) {
    try {
      if (failure == null) {
        archive.add(entry, before);
      }
    } catch (MalformedMessageException noStart) {
      if (!warned) {
        LOG.warn(
            "The archive cannot go on at entry {} yet: {}", entry.point(), noStart.getMessage());
      }
      warned = true;
    } catch (IOException e) {
      fail(e);
    }
  }

  /** So that an audit finds each entry whose reply has left. */
  public void flush() {
    try {
      if (failure == null) {
        archive.flush();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  public void sync() throws IOException {
    if (!stopsReplica) {
      syncOrFail();
      return;
    }
    if (failure != null) {
      throw new MachineException(
          "No snapshot is made while the archive cannot be written.", failure);
    }
    archive.sync();
  }

  private void syncOrFail() {
    try {
      archive.sync();
    } catch (IOException e) {
      fail(e);
    }
  }

  private synchronized void fail(IOException why) {
    if (failure == null && !stopsReplica) {
      failure = why;
      LOG.error("Cannot write the archive in {}: {}", archive.folder(), why.getMessage());
    } else if (failure == null) {
      failure = why;
      LOG.error(
          "This replica stops, because it cannot write its archive in {}: {}. Nothing is lost. Make room, and start it again.",
          archive.folder(),
          why.getMessage());
      new Thread(
              () -> ServiceUtils.requestSystemExit(ExitCode.UNEXPECTED_ERROR.getValue()),
              "securekeeper-exit")
          .start();
    }
  }
}
