package org.securekeeper.owner.internal.offline;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Refusal;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.owner.internal.state.BehindException;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** One set of the owner's storage keys, in the enclaves' own cipher code. */
public final class Keys implements Codec {
  private static final int KEY_ID_AT = 4;
  private static final int PAYLOAD_OVERHEAD = 48;
  private static final Pattern UNDER_QUOTA_NODE =
      Pattern.compile("(?s)/zookeeper/quota(/.*)?/zookeeper_(limits|stats)/.*");

  private final KeyFields source;
  private final Cipher cipher;
  private final Ownership ownership;
  private final List<String> clearSchemes;

  public Keys(OwnerState state, Secrets secrets, int keySet) throws IOException {
    source = new KeyFields(state, secrets);
    cipher = new Cipher(ThisBuild.images(), source.offline(keySet, Instant.EPOCH).toBytes());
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
    if (encode && UNDER_QUOTA_NODE.matcher(path).matches()) {
      throw new BadInputException("a quota's own nodes cannot have children");
    }
    return encode ? cipher.encryptPath(path) : cipher.decryptPath(path, false);
  }

  @Override
  public byte @Nullable [] data(boolean encode, String plainPath, byte @Nullable [] data)
      throws IOException {
    try {
      return cipher.payload(encode, plainPath, data);
    } catch (Refusal refusal) {
      if (refusal.error() == EnclaveError.UNKNOWN_KEY && isSound(plainPath, data)) {
        throw BehindException.ofData(keyIdOf(data));
      }
      throw refusal;
    }
  }

  /** The key that a stored payload claims to be under, or 0. */
  static int keyIdOf(byte @Nullable [] data) {
    return data == null || data.length < PAYLOAD_OVERHEAD
        ? 0
        : ByteBuffer.wrap(data).getInt(KEY_ID_AT);
  }

  /**
   * Whether a payload is encrypted, and whole, under the key that it names. Every key derives from
   * the root secret, so this tells a key that another copy of the folder made from a damaged id.
   */
  boolean isSound(String plainPath, byte @Nullable [] data) throws IOException {
    if (data == null || keyIdOf(data) <= 0) {
      return false;
    }
    byte[] fields = source.withOnlyKey(ownership.keySet(), keyIdOf(data)).toBytes();
    try (Cipher underThatKey = new Cipher(ThisBuild.images(), fields)) {
      byte[] plain = underThatKey.payload(false, plainPath, data);
      return (plain == null ? 0 : plain.length) == data.length - PAYLOAD_OVERHEAD;
    } catch (Refusal damaged) {
      return false;
    }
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
