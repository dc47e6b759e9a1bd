package org.securekeeper.client.internal.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.spec.X509EncodedKeySpec;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A witness's named Ed25519 key, which checks signatures as in c2sp.org/tlog-cosignature. */
record WitnessKey(String name, int id, PublicKey key) {
  private static final Pattern VKEY =
      Pattern.compile("([^+\\p{C}\\p{Z}]+)\\+(\\p{XDigit}{8})\\+(.+)");
  private static final byte PLAIN = 0x01;
  private static final byte COSIGNATURE = 0x04;
  private static final int KEY_BYTES = 32;
  private static final int SIGNATURE_BYTES = 64;

  /** The DER that makes a SubjectPublicKeyInfo of an Ed25519 key. */
  private static final String KEY_INFO = "302a300506032b6570032100";

  /** Reads {@code NAME+HASH+KEY}. A key of the plain type stands for its cosignatures too. */
  static WitnessKey parse(String vkey) throws MalformedException {
    Matcher parts = VKEY.matcher(vkey);
    if (!parts.matches()) {
      throw new MalformedException("The key is not NAME+HASH+KEY.");
    }
    String name = parts.group(1);
    byte[] typed = Tokens.base64(parts.group(3), "The key");
    if (typed.length != 1 + KEY_BYTES || (typed[0] != COSIGNATURE && typed[0] != PLAIN)) {
      throw new MalformedException("The key is not an Ed25519 key of type 0x04 or 0x01.");
    }
    byte[] raw = Arrays.copyOfRange(typed, 1, typed.length);
    if (id(name, typed[0], raw) != HexFormat.fromHexDigits(parts.group(2))) {
      throw new MalformedException("The key does not fit its name and hash.");
    }
    return new WitnessKey(name, id(name, COSIGNATURE, raw), publicKey(raw));
  }

  boolean isNamedBy(SignedNote.Line line) {
    return id == line.keyId() && name.equals(line.name());
  }

  /** Returns the time at which the witness signed {@code text}. */
  Instant verify(String text, byte[] timestamped) throws GeneralSecurityException {
    if (timestamped.length != Long.BYTES + SIGNATURE_BYTES) {
      throw new SignatureException("The signature of " + name + " has the wrong length.");
    }
    long time = ByteBuffer.wrap(timestamped).getLong();
    if (time < 0 || time > Instant.MAX.getEpochSecond()) {
      throw new SignatureException("The signature of " + name + " has an impossible time.");
    }
    if (!isSigned("cosignature/v1\ntime " + time + "\n" + text, timestamped)) {
      throw new SignatureException("The signature of " + name + " does not fit the checkpoint.");
    }
    return Instant.ofEpochSecond(time);
  }

  private boolean isSigned(String message, byte[] timestamped) throws GeneralSecurityException {
    Signature verifier = Signature.getInstance("Ed25519");
    verifier.initVerify(key);
    verifier.update(message.getBytes(UTF_8));
    try {
      return verifier.verify(timestamped, Long.BYTES, SIGNATURE_BYTES);
    } catch (SignatureException notOnTheCurve) {
      return false;
    }
  }

  private static int id(String name, byte type, byte[] raw) {
    return ByteBuffer.wrap(Sha256.of(name.getBytes(UTF_8), new byte[] {'\n', type}, raw)).getInt();
  }

  private static PublicKey publicKey(byte[] raw) throws MalformedException {
    byte[] info = HexFormat.of().parseHex(KEY_INFO + HexFormat.of().formatHex(raw));
    try {
      PublicKey key =
          KeyFactory.getInstance("Ed25519").generatePublic(new X509EncodedKeySpec(info));
      Signature.getInstance("Ed25519").initVerify(key); // only this decodes the point
      return key;
    } catch (GeneralSecurityException e) {
      throw new MalformedException("The key is not a point of Ed25519.");
    }
  }
}
