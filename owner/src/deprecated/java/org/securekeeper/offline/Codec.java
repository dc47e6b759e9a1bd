package org.securekeeper.offline;

import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Translates between a node as clients see it and as a data folder stores it. */
@Deprecated
public interface Codec extends org.securekeeper.owner.internal.offline.Codec {
  Codec NONE = new Codec() {};

  @Override
  default String path(boolean encode, String path) throws IOException {
    return path;
  }

  @Override
  default byte @Nullable [] data(boolean encode, String plainPath, byte @Nullable [] data)
      throws IOException {
    return data;
  }

  @Override
  default List<ACL> acl(boolean encode, List<ACL> acl) throws IOException {
    return acl;
  }
}
