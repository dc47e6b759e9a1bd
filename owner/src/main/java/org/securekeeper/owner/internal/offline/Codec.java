package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Between a node as clients see it and as a data folder stores it. */
public interface Codec {
  /** For plain ZooKeeper's data, and for ciphertext that is only copied. */
  Codec NONE = new Codec() {};

  default String path(boolean encode, String path) throws IOException {
    return path;
  }

  default byte @Nullable [] data(boolean encode, String plainPath, byte @Nullable [] data)
      throws IOException {
    return data;
  }

  default List<ACL> acl(boolean encode, List<ACL> acl) throws IOException {
    return acl;
  }
}
