package org.securekeeper.owner.internal.offline;

import java.util.regex.Pattern;
import org.apache.zookeeper.server.DataNode;

/** Tells, without a key, a node that SecureKeeper may have stored from one in plaintext. */
final class Ciphertext {
  private static final Pattern CLEAR =
      Pattern.compile("/zookeeper(/config|/quota(/.*/zookeeper_(limits|stats))?)?");
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{43,}");

  private Ciphertext() {}

  static boolean resembles(String path, DataNode node) {
    byte[] data = node.getData();
    boolean payload = Keys.keyIdOf(data) > 0 && data[0] == 1;
    if (path.isEmpty()) {
      return payload || data == null || data.length == 0;
    }
    return CLEAR.matcher(path).matches()
        || (payload && NAME.matcher(path.substring(path.lastIndexOf('/') + 1)).matches());
  }
}
