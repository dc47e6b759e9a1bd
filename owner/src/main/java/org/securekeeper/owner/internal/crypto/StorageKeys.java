package org.securekeeper.owner.internal.crypto;

import java.util.HexFormat;
import org.securekeeper.owner.Secrets;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;

/** Derives a deployment's keys from the owner's root secret, as docs/stored-format.md lays down. */
public record StorageKeys(Secrets secrets, byte[] deployment) {
  public byte[] names(int keySet) {
    return derive("names" + suffix(keySet), Format.NAME_KEY_SIZE);
  }

  public byte[] rootSiv(int keySet) {
    return derive("root" + suffix(keySet), Format.BLOCK_SIZE);
  }

  public byte[] sequence(int keySet) {
    return derive("sequence" + suffix(keySet), Format.KEY_SIZE);
  }

  public byte[] payload(int id) {
    return derive("payload " + id, Format.KEY_SIZE);
  }

  /** The same in a key set that a shared folder has made. */
  public byte[] payload(int id, int keySet) {
    return derive("payload " + id + " of " + keySet, Format.KEY_SIZE);
  }

  /** Encrypts the key of the server CA that has this certificate. */
  public byte[] serverCaWrapping(byte[] certificate) {
    return derive("server CA " + Sha256.hex(certificate), Format.KEY_SIZE);
  }

  /** Encrypts the one key of a client CA that has this salt. */
  public byte[] clientCaWrapping(byte[] salt) {
    return derive("client CA " + HexFormat.of().formatHex(salt), Format.KEY_SIZE);
  }

  /** Encrypts the one deposit that has this salt. */
  public byte[] deposit(byte[] salt) {
    return derive("deposit " + HexFormat.of().formatHex(salt), Format.KEY_SIZE);
  }

  /** For the enclaves alone, in the era that starts with this head. */
  public byte[] history(byte[] head) {
    return derive("history " + HexFormat.of().formatHex(head), Format.KEY_SIZE);
  }

  /** For the enclaves and the witnesses, in the term that has this salt. */
  public byte[] term(byte[] salt) {
    return derive("term " + HexFormat.of().formatHex(salt), Format.KEY_SIZE);
  }

  /** For the owner and the one witness that has this salt. */
  public byte[] witness(byte[] salt) {
    return derive("witness " + HexFormat.of().formatHex(salt), Format.KEY_SIZE);
  }

  /** For the witnesses, who sign that era's checkpoints with it as their log. */
  public byte[] log(int era) {
    return derive("log " + era, Format.KEY_SIZE);
  }

  private static String suffix(int keySet) {
    return keySet == 1 ? "" : " " + keySet;
  }

  private byte[] derive(String purpose, int size) {
    return Crypto.derive(secrets.root(), deployment, "SecureKeeper v1 tenant 0 " + purpose, size);
  }
}
