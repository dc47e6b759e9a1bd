package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * An Ed25519 key that signs checkpoints, in the formats of c2sp.org/signed-note and
 * c2sp.org/tlog-cosignature.
 *
 * @param type 1 for a log's key, and 4 for a witness's
 */
record NoteKey(String name, byte type, Ed25519PrivateKeyParameters secret) {
  private static final int ID_SIZE = 4;

  static NoteKey ofLog(String origin, byte[] seed) {
    return new NoteKey(origin, (byte) 1, new Ed25519PrivateKeyParameters(seed));
  }

  /**
   * A witness has another key alone than as one of three. Or its signature as one of three would be
   * enough for whoever still trusts it from its time alone.
   *
   * @param ownerKey the one that it shares with the owner
   */
  static NoteKey ofWitness(String address, byte[] ownerKey, int witnesses) {
    byte[] seed =
        Crypto.derive(
            ownerKey, new byte[0], "SecureKeeper v1 cosignature " + witnesses, Format.KEY_SIZE);
    return new NoteKey(address, (byte) 4, new Ed25519PrivateKeyParameters(seed));
  }

  private byte[] typed() {
    return new WireWriter()
        .bytes(new byte[] {type})
        .bytes(secret.generatePublicKey().getEncoded())
        .toBytes();
  }

  private byte[] id() {
    return Arrays.copyOf(
        Sha256.of(new WireWriter().bytes((name + "\n").getBytes(UTF_8)).bytes(typed()).toBytes()),
        ID_SIZE);
  }

  /** The public key, as verifiers take it. */
  @Override
  public String toString() {
    return name
        + "+"
        + HexFormat.of().formatHex(id())
        + "+"
        + Base64.getEncoder().encodeToString(typed());
  }

  /** A log's line under {@code text}. */
  String sign(String text) {
    return line(new WireWriter(), text);
  }

  /** A witness's line. {@code time} is in seconds since 1970. */
  String cosign(String text, long time) {
    return line(new WireWriter().u64(time), "cosignature/v1\ntime " + time + "\n" + text);
  }

  private String line(WireWriter before, String signed) {
    byte[] message = signed.getBytes(UTF_8);
    Ed25519Signer signer = new Ed25519Signer();
    signer.init(true, secret);
    signer.update(message, 0, message.length);
    byte[] value =
        new WireWriter()
            .bytes(id())
            .bytes(before.toBytes())
            .bytes(signer.generateSignature())
            .toBytes();
    return "\u2014 " + name + " " + Base64.getEncoder().encodeToString(value) + "\n";
  }
}
