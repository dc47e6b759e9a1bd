package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Cipher;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** One set of the owner's storage keys, in the enclaves' own cipher code. */
public final class Keys implements Codec {
  private final Cipher cipher;
  private final Ownership ownership;
  private final List<String> clearSchemes;

  public Keys(OwnerState state, Secrets secrets, int keySet) throws IOException {
    byte[] fields = new KeyFields(state, secrets).offline(keySet, Instant.EPOCH).toBytes();
    cipher = new Cipher(ThisBuild.images(), fields);
    ownership = state.ownership(keySet);
    clearSchemes = state.charter().list(Setting.CLEAR_SCHEMES);
  }

  /** The set that is in use. */
  public static Keys present(OwnerState state, Secrets secrets) throws IOException {
    return new Keys(state, secrets, state.keys().keySet());
  }

  public Ownership ownership() {
    return ownership;
  }

  public Cipher cipher() {
    return cipher;
  }

  @Override
  public String path(boolean encode, String path) throws IOException {
    if (encode && path.matches("(?s)/zookeeper/quota(/.*)?/zookeeper_(limits|stats)/.*")) {
      throw new BadInputException("a quota's own nodes cannot have children");
    }
    return encode ? cipher.encryptPath(path) : cipher.decryptPath(path, false);
  }

  @Override
  public byte @Nullable [] data(boolean encode, String plainPath, byte @Nullable [] data)
      throws IOException {
    return cipher.payload(encode, plainPath, data);
  }

  @Override
  public List<ACL> acl(boolean encode, List<ACL> acl) throws IOException {
    List<ACL> translated = new ArrayList<>();
    for (ACL entry : acl) {
      Id id = entry.getId();
      boolean clear = id.getScheme().equals("world") || clearSchemes.contains(id.getScheme());
      translated.add(
          clear
              ? entry
              : new ACL(entry.getPerms(), new Id(id.getScheme(), cipher.id(encode, id.getId()))));
    }
    return translated;
  }
}
