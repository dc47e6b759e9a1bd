package org.securekeeper.offline;

import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.Ownership;
import org.securekeeper.jni.Cipher;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.State;

/** One set of the owner's storage keys. */
@Deprecated
public final class Keys implements Codec {
  final org.securekeeper.owner.internal.offline.Keys target;

  public Keys(State state, Secrets secrets, int keySet) throws IOException {
    this(new org.securekeeper.owner.internal.offline.Keys(state.target(), secrets, keySet));
  }

  Keys(org.securekeeper.owner.internal.offline.Keys target) {
    this.target = target;
  }

  public Ownership ownership() {
    return new Ownership(target.ownership());
  }

  public Cipher cipher() {
    return target.cipher();
  }

  @Override
  public String path(boolean encode, String path) throws IOException {
    return target.path(encode, path);
  }

  @Override
  public byte @Nullable [] data(boolean encode, String plainPath, byte @Nullable [] data)
      throws IOException {
    return target.data(encode, plainPath, data);
  }

  @Override
  public List<ACL> acl(boolean encode, List<ACL> acl) throws IOException {
    return target.acl(encode, acl);
  }
}
