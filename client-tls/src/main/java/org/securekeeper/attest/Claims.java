package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * What an enclave says about itself. Claims mean nothing until {@link EvidenceVerifier} has tied
 * their bytes to evidence. The arrays are not copied.
 *
 * @param role the kind of enclave
 * @param deployment the 32-byte id of the deployment whose owner it obeys
 * @param challenge the 32 bytes that it was asked to answer
 * @param provisioningKey the P-256 point that a bundle is encrypted to
 * @param tlsKey the P-256 point of its TLS key
 */
public record Claims(
    Role role, byte[] deployment, byte[] challenge, byte[] provisioningKey, byte[] tlsKey) {
  private static final int VERSION = 1;
  private static final int HASH_SIZE = 32;

  // The CBOR that leads up to each value of the map. Every length is fixed.
  private static final byte[] NONCE = label("a365", "nonce", "5820");
  private static final byte[] PUBKEY_HASH = label("6b", "pubkey-hash", "582482015820");
  private static final byte[] SECUREKEEPER = label("6c", "securekeeper", "58a4");

  /** The DER of a P-256 SubjectPublicKeyInfo, up to its point. */
  private static final byte[] KEY_INFO =
      Bytes.unhex("3059301306072a8648ce3d020106082a8648ce3d030107034200");

  /**
   * Checks the fields.
   *
   * @throws IllegalArgumentException if a length is wrong or a key is not on the curve
   */
  public Claims {
    if (deployment.length != HASH_SIZE || challenge.length != HASH_SIZE) {
      throw new IllegalArgumentException("the deployment id and the challenge have 32 bytes each");
    }
    P256.decode(provisioningKey);
    P256.decode(tlsKey);
  }

  /**
   * Reads claims, accepting only the bytes that {@link #encode} gives.
   *
   * @throws AttestationException with {@link Reason#MALFORMED_CLAIMS} for anything else
   */
  public static Claims parse(byte[] bytes) throws AttestationException {
    Cursor in = new Cursor(bytes, Reason.MALFORMED_CLAIMS, "claims");
    in.expect(NONCE, "no nonce");
    byte[] challenge = in.take(HASH_SIZE);
    in.expect(PUBKEY_HASH, "no pubkey-hash");
    byte[] keyHash = in.take(HASH_SIZE);
    in.expect(SECUREKEEPER, "no securekeeper entry");
    int version = in.u8();
    if (version != VERSION) {
      throw in.malformed("unsupported version " + version);
    }
    Role role = readRole(in);
    byte[] deployment = in.take(HASH_SIZE);
    byte[] provisioningKey = in.take(P256.POINT_SIZE);
    byte[] tlsKey = in.take(P256.POINT_SIZE);
    in.expectEnd();
    if (!Arrays.equals(keyHash, keyHash(tlsKey))) {
      throw in.malformed("pubkey-hash is not the hash of the TLS key");
    }
    try {
      return new Claims(role, deployment, challenge, provisioningKey, tlsKey);
    } catch (IllegalArgumentException e) {
      throw new AttestationException(Reason.MALFORMED_CLAIMS, "malformed claims", e);
    }
  }

  /** Returns the CBOR map that an enclave emits for these claims. */
  public byte[] encode() {
    byte[] header = {VERSION, (byte) role.code()};
    return Bytes.concat(
        NONCE,
        challenge,
        PUBKEY_HASH,
        keyHash(tlsKey),
        SECUREKEEPER,
        header,
        deployment,
        provisioningKey,
        tlsKey);
  }

  /** Returns the 64 bytes that bind {@code claims} into a report: their SHA-256, then zeros. */
  public static byte[] reportData(byte[] claims) {
    return Report.dataFor(claims);
  }

  private static Role readRole(Cursor in) throws AttestationException {
    int code = in.u8();
    return Arrays.stream(Role.values())
        .filter(role -> role.code() == code)
        .findFirst()
        .orElseThrow(() -> in.malformed("unknown role " + code));
  }

  private static byte[] keyHash(byte[] point) {
    return Bytes.sha256(Bytes.concat(KEY_INFO, point));
  }

  private static byte[] label(String before, String name, String after) {
    return Bytes.concat(Bytes.unhex(before), name.getBytes(US_ASCII), Bytes.unhex(after));
  }
}
