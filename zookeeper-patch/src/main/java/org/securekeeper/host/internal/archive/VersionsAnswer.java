package org.securekeeper.host.internal.archive;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.DataTree;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Archive;
import org.securekeeper.history.internal.ledger.Archived;
import org.securekeeper.history.internal.ledger.Bookkeeper;
import org.securekeeper.history.internal.ledger.Change;
import org.securekeeper.history.internal.ledger.Entry;
import org.securekeeper.history.internal.ledger.OldValue;
import org.securekeeper.history.internal.ledger.Records;
import org.securekeeper.history.internal.ledger.Version;
import org.securekeeper.history.internal.ledger.VersionList;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * Answers an inquiry for versions, as enclaves/entry/inquiry.c reads it. Each change of a list
 * names the one before, so the archive is read from the newest version back.
 *
 * @param now the node's present version; zeros if it is absent
 * @param value its present value and ACL, if it is there
 */
public record VersionsAnswer(
    Inquiry inquiry, VersionList list, Version now, @Nullable OldValue value) {
  /** Their names then still fit into a reply that the enclave takes. */
  private static final int VERSIONS_MAX = 1_000_000;

  /** Takes note of the tree, which must not change meanwhile. */
  public static VersionsAnswer begin(Inquiry inquiry, DataTree tree, Bookkeeper books) {
    VersionList list =
        Objects.requireNonNullElse(books.kept().of(inquiry.path()), VersionList.NONE);
    DataNode node = tree.getNode(inquiry.path());
    if (node == null) {
      return new VersionsAnswer(inquiry, list, new Version(new byte[Version.SIZE]), null);
    }
    boolean ephemeral = books.hasSession(node.stat.getEphemeralOwner());
    return new VersionsAnswer(
        inquiry,
        list,
        Records.versionOf(inquiry.path(), node, ephemeral),
        new OldValue(tree.getACL(node), Objects.requireNonNullElse(node.getData(), new byte[0])));
  }

  /**
   * The reply's body. The ACL that counts is the last one of the node that had the version. For a
   * list, it is the newest.
   */
  public byte[] finish(Archive archive, Rights rights) throws IOException, KeeperException {
    Deque<Version> versions = new ArrayDeque<>();
    VersionList base = list;
    Version later = now;
    List<ACL> acl = value == null ? null : value.acl();
    byte[] data = value != null && now.zxid() == inquiry.zxid() ? value.data() : new byte[0];
    while (base.last() > Math.max(list.since(), inquiry.zxid())) {
      Archived archived = archive.find(base.last());
      List<Change> changes =
          archived == null ? List.of() : Entry.parse(archived.entry()).replacements();
      int at = changes.stream().map(Change::path).toList().indexOf(inquiry.path());
      if (archived == null || at < 0 || at >= archived.values().size()) {
        throw new DamagedFileException(
            "The archive lacks the entry of zxid 0x%x.".formatted(base.last()));
      }
      Version version = Objects.requireNonNull(changes.get(at).added());
      OldValue old = archived.values().get(at);
      if (acl == null || (inquiry.zxid() > 0 && version.created() != later.created())) {
        if (old.equals(OldValue.ERASED)) {
          throw new DamagedFileException("The archive lacks the ACL of a version.");
        }
        acl = old.acl();
      }
      if (version.zxid() == inquiry.zxid()) {
        data = require(old, changes.get(at).kept());
      }
      if (versions.size() == VERSIONS_MAX) {
        throw new KeeperException.QuotaExceededException();
      }
      versions.addFirst(version);
      later = version;
      base = changes.get(at).before();
    }
    if (acl != null && !rights.allow(acl, ZooDefs.Perms.READ, inquiry.path())) {
      throw new KeeperException.NoAuthException();
    }
    WireWriter body = new WireWriter().sized(data).bytes(now.bytes());
    body.bytes(new VersionList(base.chain(), base.last(), list.since()).encode());
    versions.forEach(version -> body.bytes(version.bytes()));
    return body.toBytes();
  }

  private static byte[] require(OldValue old, boolean kept)
      throws DamagedFileException, KeeperException {
    if (!kept) {
      throw new KeeperException.DataInconsistencyException();
    }
    if (old.data().length == 0) {
      throw new DamagedFileException("The archive lacks the value of a version.");
    }
    return old.data();
  }
}
