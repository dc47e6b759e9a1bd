package org.securekeeper.history.internal.tenants;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.server.util.ZxidUtils;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The table of tenants, and the rules for changing it. One thread changes it, and any may read. */
public final class Mounts {
  public static final int TENANTS_MAX = 4096;

  /** That leaves every tenant a billion epochs. */
  private static final long EPOCH_MAX = 1 << 30;

  /** Hears of mounts as they come and go, also while a snapshot and its log are read. */
  public interface Listener {
    Listener NONE = new Listener() {};

    /** The mount has its tree, and has not got a transaction yet. */
    default void mounted(Mount mount) {}

    default void ended(Mount mount) {}
  }

  private final Listener listener;
  private final Map<Integer, Mount> byNumber = new ConcurrentHashMap<>();
  private final Map<Long, Mount> bySession = new ConcurrentHashMap<>();
  int lastNumber;

  Mounts(Listener listener) {
    this.listener = listener;
  }

  /**
   * Tells the {@linkplain Mount#folderName names} of the tenants that have been removed by now. A
   * later number than the table has given is of a tenant that this replica has yet to hear of.
   */
  public synchronized Predicate<String> removedFolders() {
    Set<String> kept = all().stream().map(Mount::folderName).collect(Collectors.toSet());
    int last = lastNumber;
    return name ->
        name.matches("[a-z0-9-]+\\.\\d{1,9}")
            && Integer.parseInt(name.substring(name.indexOf('.') + 1)) <= last
            && !kept.contains(name);
  }

  /** In no order. */
  public Collection<Mount> all() {
    return Collections.unmodifiableCollection(byNumber.values());
  }

  public Optional<Mount> find(Predicate<Terms> wanted) {
    return all().stream().filter(mount -> wanted.test(mount.terms())).findAny();
  }

  public Mount named(String name) throws BadInputException {
    return find(terms -> terms.name().equals(name))
        .orElseThrow(
            () ->
                TenantReport.unknown(name, all().stream().map(one -> one.terms().name()).toList()));
  }

  /**
   * Whose a request or transaction is. One that starts a session has the mount's number as its xid.
   * Null for an order, and if the session or the mount has ended.
   */
  public @Nullable Mount of(long session, int xid, int type) {
    if (session == 0) {
      return byNumber.get(Tags.numberIn(xid));
    }
    return type == OpCode.createSession ? byNumber.get(xid) : bySession.get(session);
  }

  void sessionStarted(long session, Mount mount) {
    mount.sessions.add(session);
    bySession.put(session, mount);
  }

  void sessionEnded(long session, Mount mount) {
    mount.sessions.remove(session);
    bySession.remove(session);
  }

  void put(Mount mount) {
    mount.sessions.forEach(session -> bySession.put(session, mount));
    listener.mounted(mount);
    byNumber.put(mount.number(), mount);
  }

  private void end(Mount mount) {
    byNumber.remove(mount.number());
    mount.sessions.forEach(bySession::remove);
    mount.end();
    listener.ended(mount);
  }

  /** In one step, so that nobody takes the tenant for removed meanwhile. */
  private synchronized void replace(@Nullable Mount former, Mount next) {
    if (former != null) {
      end(former);
    }
    put(next);
    lastNumber = next.number();
  }

  void clear() {
    List.copyOf(all()).forEach(this::end);
  }

  /** Changes nothing if it throws. {@code zxid} is the order's own. */
  void obey(Order order, long zxid) throws IOException {
    if (order instanceof Order.Add add) {
      requireAdmissible(add.terms());
      int number = nextNumber();
      replace(null, new Mount(number, number, 0, add.secret(), add.terms()));
    } else if (order instanceof Order.Change change) {
      Mount mount = named(change.name());
      Terms was = mount.terms();
      int port = change.port() < 0 ? was.port() : change.port();
      requireFreePort(port, was.name());
      mount.change(
          new Terms(was.name(), was.ownership(), port, was.limits().with(change.limits())));
    } else if (order instanceof Order.Remove remove) {
      end(numbered(remove.number()));
    } else if (order instanceof Order.Piece piece) {
      keep(piece);
    } else if (order instanceof Order.Load load) {
      load(load, zxid);
    } else if (order instanceof Order.PassSeal pass) {
      numbered(pass.number()).tree().catchUp(pass.seal());
    }
  }

  /** Throws what an order to add that tenant would meet now. */
  public void requireAdmissible(Terms terms) throws BadInputException {
    if (find(other -> other.name().equals(terms.name())).isPresent()) {
      throw new BadInputException("There is a tenant " + terms.name() + " already.");
    }
    String id = terms.ownership().deployment();
    Mount same = find(other -> other.ownership().deployment().equals(id)).orElse(null);
    if (same != null) {
      throw new BadInputException(
          "That deployment is the tenant " + same.terms().name() + " already.");
    }
    if (byNumber.size() >= TENANTS_MAX) {
      throw new BadInputException("An ensemble has room for %,d tenants.".formatted(TENANTS_MAX));
    }
    requireFreePort(terms.port(), terms.name());
  }

  public void requireFreePort(int port, String wantedBy) throws BadInputException {
    Mount holder =
        find(other -> port != 0 && other.port() == port && !other.name().equals(wantedBy))
            .orElse(null);
    if (holder != null) {
      throw new BadInputException(
          "Port %d belongs to the tenant %s. Choose another."
              .formatted(port, holder.terms().name()));
    }
  }

  private int nextNumber() throws BadInputException {
    if (lastNumber == Tags.NUMBER_MAX) {
      throw new BadInputException("This ensemble has used all its numbers for tenants.");
    }
    return lastNumber + 1;
  }

  private Mount numbered(int number) throws BadInputException {
    Mount mount = byNumber.get(number);
    if (mount == null) {
      throw new BadInputException("The tenant has been removed, or given other data, meanwhile.");
    }
    return mount;
  }

  private void keep(Order.Piece piece) throws BadInputException {
    List<byte[]> pieces = numbered(piece.number()).pieces;
    if (piece.index() == 0) {
      pieces.clear();
    }
    if (piece.index() != pieces.size()) {
      throw overtaken();
    }
    pieces.add(piece.bytes());
  }

  private static BadInputException overtaken() {
    return new BadInputException("Another command has begun to load this tenant meanwhile.");
  }

  private void load(Order.Load load, long zxid) throws IOException {
    Mount former = numbered(load.number());
    List<byte[]> pieces = List.copyOf(former.pieces);
    if (!Arrays.equals(hashOf(pieces), load.hash())) {
      throw overtaken();
    }
    former.pieces.clear();
    long epoch = ZxidUtils.getEpochFromZxid(load.zxid());
    if (epoch < 0 || epoch > EPOCH_MAX) {
      throw new BadInputException("The data's zxids leave no room for later ones.");
    }
    long shift =
        Math.max(
            former.shift(), ZxidUtils.makeZxid(epoch + 1 - ZxidUtils.getEpochFromZxid(zxid), 0));
    Terms was = former.terms();
    var terms =
        new Terms(
            was.name(),
            new Ownership(was.ownership().deployment(), load.keySet()),
            was.port(),
            was.limits());
    Mount mount = new Mount(former.admission(), nextNumber(), shift, load.secret(), terms);
    treeIn(pieces, mount.tree());

    replace(former, mount);
  }

  /** As a {@link Order.Load} names them. */
  public static byte[] hashOf(List<byte[]> pieces) {
    return Sha256.of(WireWriter.join(pieces.stream().map(Sha256::of).toList()));
  }

  /** Fills an empty tree, and returns it. */
  public static TenantTree treeIn(List<byte[]> pieces, TenantTree empty) throws IOException {
    var whole =
        new SequenceInputStream(
            Collections.enumeration(pieces.stream().map(ByteArrayInputStream::new).toList()));
    empty.deserialize(BinaryInputArchive.getArchive(whole), "tree");
    return empty;
  }
}
