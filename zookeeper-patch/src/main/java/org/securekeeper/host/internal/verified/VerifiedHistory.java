package org.securekeeper.host.internal.verified;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.ledger.Applied;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Archivist;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.FollowedTree;
import org.securekeeper.history.internal.ledger.Halt;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.history.internal.ledger.VerifiedTree;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.history.internal.witness.ArchiveField;
import org.securekeeper.history.internal.witness.Roster;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.HistoryReport;
import org.securekeeper.protocol.internal.messages.Request.ReadArchive;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a verified deployment adds to a replica: its ledger, its witnesses and its alarms. */
public final class VerifiedHistory implements TreeKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(VerifiedHistory.class);
  private static final int TICK_MILLIS = 500;

  private final LedgerEnclaves ledgers;
  private final Lies lies = new Lies();
  private final Divergence divergence = new Divergence(lies);
  private volatile int nodesMax = Records.NODES_MAX;
  private volatile Manifest manifest;
  private volatile Witnesses witnesses;
  private volatile @Nullable FollowedTree tree;
  private volatile @Nullable Archiving archiving;
  private volatile Supplier<@Nullable ZooKeeperServer> server = () -> null;

  /** Null while it rests. */
  private volatile @Nullable ScheduledExecutorService clock;

  private volatile long lastUse;
  private boolean closed;
  private @Nullable Path archiveFolder;

  // These are a tenant's.
  private volatile @Nullable TenantBounds bounds;
  private volatile long shift;
  private volatile long archiveBytes;

  /**
   * {@code sealed} is the counter enclave's bundle, and {@code roster} is in {@code manifest}.
   *
   * @param resting whether it starts no thread until something needs it
   */
  public VerifiedHistory(
      EnclaveFactory enclaves, byte[] sealed, Manifest manifest, Roster roster, boolean resting) {
    this.ledgers = new LedgerEnclaves(enclaves, sealed);
    this.manifest = manifest;
    this.witnesses = new Witnesses(roster);
    if (!resting) {
      startThreads();
    }
  }

  private void startThreads() {
    witnesses = new Witnesses(witnesses.roster()).started();
    var made =
        Executors.newSingleThreadScheduledExecutor(
            new DefaultThreadFactory("securekeeper-history", true));
    made.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    clock = made;
  }

  /** Opens its archive and calls its witnesses, if it rests. */
  public void wake() throws IOException {
    lastUse = System.nanoTime();
    if (isResting()) {
      synchronized (this) {
        if (closed) {
          throw new RefusedException("its history has been closed");
        }
        if (isResting()) {
          archiving =
              archiveFolder == null
                  ? null
                  : new Archiving(archiveFolder, new Surroundings(), bounds);
          startThreads();
        }
      }
    }
  }

  /** The same for one who will ask how the witnesses are. It can take a second. */
  public void meetWitnesses() throws RefusedException {
    try {
      boolean rested = isResting();
      wake();
      FollowedTree now = tree;
      if (bounds != null && now != null && server.get() != null) {
        now.startLedger(); // without which it can neither fill its archive nor another's
      }
      for (int i = 0; rested && i < 100 && witnesses.heard().contains(null); i++) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      }
    } catch (IOException e) {
      throw new RefusedException("it cannot open its archive");
    }
  }

  public boolean isResting() {
    return clock == null;
  }

  /**
   * Ends its threads and closes its archive, unless it has been used within {@code idle}. No
   * connection may be open, and the tree must not change meanwhile.
   */
  public synchronized void restAfter(Duration idle) throws IOException {
    if (!isResting() && System.nanoTime() - lastUse > idle.toNanos()) {
      Objects.requireNonNull(archiving).writer().sync();
      stopThreads();
    }
  }

  private void stopThreads() {
    ScheduledExecutorService running = clock;
    Archiving open = archiving;
    clock = null;
    archiving = bounds == null ? open : null; // ZooKeeper clears a single's data after the end
    witnesses.close();
    if (running != null) {
      running.shutdown();
    }
    if (open != null) {
      open.close();
    }
  }

  /** Call it before the entry enclaves get the same bundle. Other witnesses end all connections. */
  public synchronized void load(byte[] sealed, Manifest newer, Roster roster) {
    ledgers.load(sealed);
    manifest = newer;
    Witnesses former = witnesses;
    if (roster.term() != former.roster().term()) {
      witnesses = isResting() ? new Witnesses(roster) : new Witnesses(roster).started();
      former.close();
    }
  }

  /**
   * Has a ledger follow a tenant's tree, in the place of the last one.
   *
   * @param folder the tenant's own in the dataDir
   * @param zxidShift as {@link org.securekeeper.history.internal.tenants.Mount#shift}
   */
  public void follow(TenantTree ofTenant, long zxidShift, Path folder, TenantBounds limits) {
    FollowedTree former = tree;
    if (former != null) {
      former.books().close();
    }
    synchronized (this) {
      archiveFolder = archiveFolderIn(folder);
      bounds = limits;
      shift = zxidShift;
      if (archiving != null) {
        archiving.forNewTree();
      }
    }
    ofTenant.follow(era(), ledgers, this::halted, new WakingArchivist());
    tree = ofTenant;
  }

  private final class WakingArchivist implements Archivist {
    @Override
    public void prepare() throws IOException {
      wake();
      Objects.requireNonNull(archiving).writer().prepare();
    }

    @Override
    public void add(Archived entry, Before before) {
      Archiving open = archiving;
      if (open != null) { // or the tenant has just been removed
        open.writer().add(entry, before);
      }
    }

    @Override
    public void sync() throws IOException {
      synchronized (VerifiedHistory.this) {
        if (archiving != null) {
          archiving.writer().sync();
        }
      }
    }
  }

  /** {@code running} gives the server while it serves, and otherwise null. */
  public void follow(Supplier<@Nullable ZooKeeperServer> running) {
    server = running;
  }

  /** Call it before ZooKeeper has its database. */
  public void keepArchiveIn(Path dataDir) throws IOException {
    archiving = new Archiving(archiveFolderIn(dataDir), new Surroundings(), null);
  }

  private Path archiveFolderIn(Path folder) {
    return Archive.folderOf(folder, manifest.ownership().keySet(), era().checkpoint().head());
  }

  private final class Surroundings implements Archiving.Surroundings {
    @Override
    public byte[] deployment() {
      return HexFormat.of().parseHex(manifest.ownership().deployment());
    }

    @Override
    public Witnesses witnesses() {
      return witnesses;
    }

    @Override
    public ArchiveField archiveField() {
      return ArchiveField.of(manifest);
    }

    @Override
    public @Nullable Bookkeeper servedBooks() {
      FollowedTree served = tree;
      return served != null && server.get() != null && served.equals(tree) && fault().isEmpty()
          ? served.books()
          : null;
    }
  }

  /** Null until {@link #keepArchiveIn}. */
  public @Nullable Archiving archiving() {
    return archiving;
  }

  /** Call it after a batch of writes, whose replies wait for the witnesses. */
  public void applied() {
    Archiving open = archiving;
    if (open != null) {
      open.flush();
    }
    witnesses.hurry();
  }

  /** The whole message that answers another replica. */
  public byte[] readArchive(ReadArchive request) throws IOException {
    Archiving open = archiving;
    if (open == null || tree == null) {
      throw new RefusedException("it has not loaded its data yet");
    }
    return open.answer(request, books().pass());
  }

  @Override
  public VerifiedTree newTree() {
    FollowedTree former = tree;
    if (former != null) {
      former.books().close();
    }
    VerifiedTree made =
        new VerifiedTree(
            era(), ledgers, this::halted, Objects.requireNonNull(archiving).forNewTree());
    tree = made;
    return made;
  }

  /** A new replica of a later era has no data, until the leader sends it some. */
  @Override
  public void loaded(long zxid) {
    if (zxid >= era().checkpoint().zxid()) {
      books().start();
    }
  }

  void close() {
    synchronized (this) {
      closed = true;
      stopThreads();
    }
    if (tree != null) {
      books().close();
    }
  }

  /** The seal of the tree that the era started from. */
  public Seal era() {
    return witnesses.roster().era();
  }

  private void halted(Halt halt) {
    lies.count(halt.error());
    LOG.error("This replica serves no client, because {}. See docs/verified.md.", halt);
  }

  /** Call it only once ZooKeeper has its database. */
  public Bookkeeper books() {
    return Objects.requireNonNull(tree).books();
  }

  public Witnesses witnesses() {
    return witnesses;
  }

  Manifest manifest() {
    return manifest;
  }

  public Lies lies() {
    return lies;
  }

  public void limitNodes(int most) {
    nodesMax = most;
  }

  public int nodesMax() {
    TenantBounds limits = bounds;
    return limits == null ? nodesMax : Math.min(nodesMax, limits.nodes());
  }

  /** The most entries that may wait for the witnesses. */
  public int unprovedMax() {
    return bounds == null ? 1_000_000 : 100_000;
  }

  /** As of half a second ago, or of when it went to rest. */
  public long archiveBytes() {
    return archiveBytes;
  }

  /** Whether a tenant's archive has no room for the entries of clients. */
  public boolean isArchiveFull() {
    TenantBounds limits = bounds;
    return limits != null && archiveBytes >= limits.archiveBytes();
  }

  @Override
  public void committed() {
    Bookkeeper books = books();
    Applied last = books.last();
    if (last != null) {
      witnesses.committed(last, books.backlog());
    }
  }

  /** The voucher of the transaction that has just been applied; null if it is no entry. */
  public @Nullable Voucher voucherOf(TxnHeader header) {
    Applied last = books().last();
    boolean isEntry = last != null && last.checkpoint().zxid() == header.getZxid() + shift;
    return last != null && isEntry && header.getType() == OpCode.multi ? last.voucher() : null;
  }

  /** For a connection that is about to begin its handshake. Null unless a ledger runs. */
  public @Nullable Voucher greeting() {
    FollowedTree now = tree;
    if (now != null) {
      now.startLedger();
    }
    Voucher greeting = now == null ? null : now.books().greeting();
    if (greeting == null && fault().isEmpty()) {
      submit(new Errand(null, null, 0, (error, voucher) -> {})); // any transaction starts one
    }
    return greeting;
  }

  /** Why no connection can open, whatever the witnesses do next. Empty if one may. */
  public String fault() {
    FollowedTree now = tree;
    Halt halt = now == null ? null : now.books().halt();
    if (halt != null) {
      return halt.toString();
    }
    return now != null && manifest.newestKey() < now.books().checkpoint().floor()
        ? EnclaveError.BELOW_FLOOR.text()
        : divergence.finding();
  }

  /** Why no client is served. Empty if they are. Anyone may read it. */
  public String problem() {
    String fault = fault();
    Roster roster = witnesses.roster();
    if (fault.isEmpty() && isArchiveFull()) {
      return "its archive has reached the provider's limit";
    }
    if (!fault.isEmpty() || isResting() || serving() >= roster.majority()) {
      return fault;
    }
    return "it reaches %d of its %d witnesses, and needs %d"
        .formatted(serving(), roster.witnesses().size(), roster.majority());
  }

  /** How many witnesses answer, and would anchor this replica's next checkpoint. */
  long serving() {
    Witnesses now = witnesses;
    long floor = checkpoint().floor();
    return now.heard().stream()
        .filter(one -> one != null && one.status().problem(now.roster().term()).isEmpty())
        .filter(one -> one != null && one.status().demanded() <= floor)
        .count();
  }

  Checkpoint checkpoint() {
    return tree == null ? era().checkpoint() : books().checkpoint();
  }

  @Nullable FollowedTree tree() {
    return tree;
  }

  public HistoryReport report() {
    Checkpoint own = checkpoint();
    long anchored = tree == null ? 0 : books().backlog().proof().size();
    return new HistoryReport(own.size(), anchored, own.zxid(), own.floor(), problem());
  }

  /** Returns false if the replica does not serve. */
  boolean submit(Errand errand) {
    ZooKeeperServer running = server.get();
    if (running != null) {
      running.submitRequest(errand);
    }
    return running != null;
  }

  private void tick() {
    try {
      witnesses.remindWaiters();
      Archiving open = archiving;
      long kept = open == null || bounds == null ? archiveBytes : open.archive().bytes();
      lastUse = kept == archiveBytes ? lastUse : System.nanoTime(); // it may be filling a gap
      archiveBytes = kept;
      FollowedTree served = tree; // a tree that takes its place is short until it has caught up
      if (served != null
          && server.get() != null
          && served.equals(tree)
          && served.books().halt() == null) {
        divergence.examine(witnesses, served.books()::checkpoint, this::submit);
      }
    } catch (RuntimeException e) { // or there would be no next tick
      LOG.warn("Cannot compare this replica's history with the witnesses'", e);
    }
  }
}
