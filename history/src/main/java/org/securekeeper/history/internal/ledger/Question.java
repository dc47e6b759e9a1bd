package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.zookeeper.ZooDefs;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.Shows;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What a reply shows of one node or session, as the ledger is asked to vouch for it.
 *
 * @param shows bits of {@link Shows}
 * @param path the stored one, which is empty for the root; null for a session
 */
public record Question(int shows, @Nullable String path, long session) {
  public static Question ofNode(String path, int shows) {
    // ZooKeeper changes the configuration without an intent, so only its presence is known.
    int known = path.equals(ZooDefs.CONFIG_NODE) ? 0 : shows;
    return new Question(Shows.SUCCESS | known, path.equals("/") ? "" : path, 0);
  }

  /** The node as it is, and the list of its replaced versions. */
  public static Question ofVersions(String path) {
    return ofNode(path, Shows.VERSIONS | Shows.DATA | Shows.STAT);
  }

  /** Its ephemerals, or that it has ended. */
  public static Question ofSession(long session) {
    return new Question(Shows.SUCCESS | Shows.SESSION | Shows.MEMBERS, null, session);
  }

  public static byte[] encode(List<Question> questions) {
    WireWriter all = new WireWriter();
    for (Question one : questions) {
      all.field(
          one.shows, one.path == null ? Records.nameOf(one.session) : one.path.getBytes(UTF_8));
    }
    return all.toBytes();
  }
}
