package org.securekeeper.host.internal.archive;

import java.util.List;
import org.apache.zookeeper.data.ACL;

/** What ZooKeeper's ACLs allow one client. */
public interface Rights {
  /** {@code permission} is one of {@code ZooDefs.Perms}, and {@code path} the stored one. */
  boolean allow(List<ACL> acl, int permission, String path);
}
