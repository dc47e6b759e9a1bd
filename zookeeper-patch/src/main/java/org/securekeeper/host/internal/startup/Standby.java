package org.securekeeper.host.internal.startup;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.probes.Health;
import org.securekeeper.host.internal.provisioning.ProvisioningService;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.Base;
import org.securekeeper.protocol.internal.files.CheckedFile;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.securekeeper.protocol.internal.files.Tail;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica whose data is only a base. It loads that, takes its keys, and waits for the tail. All
 * the while it holds a single port, since stock ZooKeeper may still have the others.
 */
final class Standby {
  private static final Logger LOG = LoggerFactory.getLogger(Standby.class);

  private final ServerFile file;
  private final Base base;
  private final InetSocketAddress address;
  private final Path dataDir;
  private final Path logDir;
  private final Path tailFile;

  private Standby(ServerFile file, Base base, InetSocketAddress address) {
    this.file = file;
    this.base = base;
    this.address = address;
    dataDir = file.dataFolders().get(0);
    logDir = file.dataFolders().get(1);
    tailFile = dataDir.resolve(Tail.NAME);
  }

  /**
   * Null unless the dataDir is a base.
   *
   * @param port on which to wait; 0 for the first client port
   */
  static @Nullable Standby of(ServerFile file, int port) throws IOException {
    Base base = DataFolder.base(file.dataFolders().get(0)).orElse(null);
    InetSocketAddress first = file.clientAddresses().get(0);
    return base == null
        ? null
        : new Standby(
            file, base, port == 0 ? first : new InetSocketAddress(first.getAddress(), port));
  }

  void requireFreePort() throws IOException {
    try {
      ServerFile.requireFree(address);
    } catch (MachineException e) {
      throw new MachineException(
          e.getMessage()
              + " Until its tail comes, a replica needs one port that ZooKeeper does not use: its clientPort, or --standby-port.",
          e);
    }
  }

  /** Returns once the data folders are complete, and all ports are free. */
  WarmDatabase await(ProvisioningService provisioning, Health health) throws IOException {
    requireNoLog();
    health.notReady("it is loading its base");
    if (!Files.isDirectory(logDir) || !Files.isSameFile(logDir, dataDir)) {
      DataFolder.claim(logDir, DataFolder.ownership(dataDir).orElseThrow());
    }
    WarmDatabase database = WarmDatabase.load(dataDir, logDir, base.zxid());
    Tail tail;
    do {
      try (ProvisioningListener listener = new ProvisioningListener(provisioning)) {
        health.notReady("it waits for keys; run provision");
        listener.awaitKeys(List.of(address));
        listener.report("waiting-for-tail");
        health.notReady("it waits for the tail of its migration");
        LOG.info("The base is loaded. Waiting for {}", tailFile);
        tail = awaitTail();
      }
    } while (!arePortsFree());
    take(tail, database);
    return database;
  }

  /** A log here is another attempt's, unless a crash has interrupted {@link #take}. */
  private void requireNoLog() throws IOException {
    for (Path log : DataFolder.files(logDir, "log")) {
      Tail tail = Files.exists(tailFile) ? readTail() : null;
      if (tail == null || !log.equals(logOf(tail)) || Files.size(log) != tail.log().length) {
        throw new BadInputException(
            "%s holds a base, so there must be no log such as %s. Empty the dataLogDir."
                .formatted(dataDir, log));
      }
      Files.delete(log);
    }
  }

  /** Each state of the file is read once, so that half a copy is reported only once. */
  private Tail awaitTail() throws IOException {
    for (String judged = ""; ; LockSupport.parkNanos(CheckedFile.POLL.toNanos())) {
      String state = CheckedFile.state(tailFile);
      Tail tail = state.isEmpty() || state.equals(judged) ? null : readTail();
      if (tail != null) {
        return tail;
      }
      judged = state;
    }
  }

  private @Nullable Tail readTail() {
    try {
      Tail tail = Tail.read(tailFile);
      if (tail.base().equals(base.id())) {
        return tail;
      }
      LOG.warn("Still waiting: {} is the tail of another base.", tailFile);
    } catch (AccessDeniedException e) {
      LOG.warn("Still waiting: no permission to read {}.", tailFile);
    } catch (IOException e) {
      LOG.warn("Still waiting: {}", e.getMessage());
    }
    return null;
  }

  /** If not, ZooKeeper runs again and the tail may be outdated, so it is put aside for good. */
  private boolean arePortsFree() throws IOException {
    try {
      file.requireFreePorts();
      return true;
    } catch (MachineException e) {
      Path aside = Files.move(tailFile, dataDir.resolve(Tail.NAME + ".refused"), REPLACE_EXISTING);
      LOG.error("Moved the tail to {}, since ZooKeeper may still run. {}", aside, e.getMessage());
      return false;
    }
  }

  /** The folder stops being a base in one step, after all else is on disk. */
  private void take(Tail tail, WarmDatabase database) throws IOException {
    if (tail.log().length > 0) {
      SafeFiles.write(logOf(tail), tail.log());
    }
    database.replayTo(tail.last());
    DataFolder.writeEpochs(dataDir, tail.epoch());
    DataFolder.unmarkBase(dataDir);
    Files.deleteIfExists(tailFile);
    LOG.info("Took the tail, up to zxid 0x{}", Long.toHexString(tail.last()));
  }

  private Path logOf(Tail tail) {
    return logDir.resolve("version-2").resolve("log." + Long.toHexString(tail.first()));
  }
}
