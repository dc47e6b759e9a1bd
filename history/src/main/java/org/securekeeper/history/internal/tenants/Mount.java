package org.securekeeper.history.internal.tenants;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.txn.TxnHeader;
import org.securekeeper.history.internal.ledger.TenantTree;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A tenant's tree, with all that the replicas agree on about it. Loading other data makes a new
 * mount, so that no session or transaction of the former tree ever reaches that.
 */
public final class Mount {
  private final int admission;
  private final int number;
  private final long shift;
  private final byte[] secret;
  private final TenantTree tree = new TenantTree();
  final Set<Long> sessions = ConcurrentHashMap.newKeySet();

  /** Of a tree that is on its way to replace this one. */
  final List<byte[]> pieces = new ArrayList<>();

  private volatile Terms terms;
  private volatile boolean ended;

  Mount(int admission, int number, long shift, byte[] secret, Terms terms) {
    this.admission = admission;
    this.number = number;
    this.shift = shift;
    this.secret = secret;
    this.terms = terms;
  }

  /** No other mount of this ensemble has had it, or will. */
  public int number() {
    return number;
  }

  /** The number of the tenant's first mount. */
  int admission() {
    return admission;
  }

  /** Names the tenant's own folders. One that is admitted again starts with new ones. */
  public String folderName() {
    return terms.name() + "." + admission;
  }

  /**
   * The tenant's zxids are the ensemble's plus this, a whole number of epochs. So those of a tree
   * that comes from elsewhere can stay, and later ones are higher.
   */
  public long shift() {
    return shift;
  }

  /** The header as the tenant's tree and ledger know it. */
  public TxnHeader shifted(TxnHeader header) {
    return shift == 0
        ? header
        : new TxnHeader(
            header.getClientId(),
            header.getCxid(),
            header.getZxid() + shift,
            header.getTime(),
            header.getType());
  }

  /** The passwords of its sessions derive from this. No tenant learns it. */
  public byte[] secret() {
    return secret.clone();
  }

  public TenantTree tree() {
    return tree;
  }

  public Terms terms() {
    return terms;
  }

  void change(Terms newer) {
    terms = newer;
  }

  public long limit(Limit which) {
    return terms.limits().get(which);
  }

  public Set<Long> sessions() {
    return Collections.unmodifiableSet(sessions);
  }

  public boolean hasEnded() {
    return ended;
  }

  void end() {
    ended = true;
    tree.shutdownWatcher();
  }

  /** All but its tree and its pieces. */
  byte[] encode() {
    WireWriter out =
        new WireWriter().u32(admission).u32(number).u64(shift).sized(secret).sized(terms.encode());
    new TreeSet<>(sessions).forEach(out::u64);
    return out.toBytes();
  }

  static Mount decode(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    Mount mount = new Mount(in.u32(), in.u32(), in.u64(), in.sized(), Terms.decode(in.sized()));
    while (in.hasMore()) {
      mount.sessions.add(in.u64());
    }
    return mount;
  }
}
