package org.securekeeper.offline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.NativeFiles;
import org.securekeeper.host.Ownership;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Bundle;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.Setting;
import org.securekeeper.owner.State;

/** One set of the owner's storage keys, in the enclaves' own cipher code. */
public final class Keys implements Codec {
  private final Cipher cipher;
  private final Ownership ownership;
  private final List<String> clearSchemes;

  public Keys(State state, Secrets secrets, int keySet) throws IOException {
    cipher = new Cipher(Images.in(NativeFiles.besideJar()), Bundle.offline(state, secrets, keySet));
    ownership = new Ownership(HexFormat.of().formatHex(state.deployment()), keySet);
    clearSchemes = Setting.CLEAR_SCHEMES.list(state);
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
      throw new IOException("a quota's own nodes cannot have children");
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
