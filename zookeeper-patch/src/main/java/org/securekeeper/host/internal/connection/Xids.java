package org.securekeeper.host.internal.connection;

import org.apache.zookeeper.ClientCnxn;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.RequestHeader;

/**
 * Notices a client that makes an honest reply look false. ZooKeeper answers authentication ahead of
 * earlier requests. If one of those has the same xid, the enclave takes the reply for that one's,
 * and closes the connection. That must raise no alarm. Use it on the connection's event loop.
 */
public final class Xids {
  private int highest = Integer.MIN_VALUE;
  private boolean tookAuthXid;
  private boolean ambiguous;

  public void note(RequestHeader header) {
    int xid = header.getXid();
    if (header.getType() == OpCode.auth || header.getType() == OpCode.sasl) {
      ambiguous |= xid == ClientCnxn.AUTHPACKET_XID ? tookAuthXid : xid <= highest;
    } else {
      highest = Math.max(highest, xid);
      tookAuthXid |= xid == ClientCnxn.AUTHPACKET_XID;
    }
  }

  public boolean areAmbiguous() {
    return ambiguous;
  }
}
