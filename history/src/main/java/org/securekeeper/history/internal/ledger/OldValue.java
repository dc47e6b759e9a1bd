package org.securekeeper.history.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What a host keeps of a version.
 *
 * @param acl the one that its node had last with that value
 * @param data the stored payload; empty if the policy did not keep it
 */
public record OldValue(List<ACL> acl, byte[] data) {
  /** In the place of one that the owner has let go. */
  public static final OldValue ERASED = new OldValue(List.of(), new byte[0]);

  public byte[] encode() {
    WireWriter out = new WireWriter().sized(data);
    for (ACL one : acl) {
      out.field(one.getPerms(), one.getId().getScheme().getBytes(UTF_8));
      out.sized(Objects.requireNonNullElse(one.getId().getId(), "").getBytes(UTF_8));
    }
    return out.toBytes();
  }

  public static OldValue decode(byte[] bytes) throws MalformedMessageException {
    WireReader in = new WireReader(bytes);
    OldValue value = new OldValue(new ArrayList<>(), in.sized());
    while (in.hasMore()) {
      value.acl.add(
          new ACL(in.u32(), new Id(new String(in.sized(), UTF_8), new String(in.sized(), UTF_8))));
    }
    return value;
  }
}
