package org.securekeeper.attest;

import java.math.BigInteger;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECPublicKey;
import java.security.spec.ECFieldFp;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.ECParameterSpec;
import java.security.spec.ECPoint;
import java.security.spec.ECPublicKeySpec;
import java.security.spec.EllipticCurve;
import java.util.Arrays;

/** NIST P-256 public keys as uncompressed points: {@code 04}, then X and Y, big-endian. */
public final class P256 {
  static final int POINT_SIZE = 65;
  static final int SIGNATURE_SIZE = 64;
  static final byte UNCOMPRESSED = 4;

  private static final int COORDINATE_SIZE = 32;
  private static final ECParameterSpec PARAMETERS = parameters();

  private P256() {}

  /**
   * Returns the key at {@code point}.
   *
   * @throws IllegalArgumentException unless it is an uncompressed point on the curve
   */
  public static PublicKey decode(byte[] point) {
    if (point.length != POINT_SIZE || point[0] != UNCOMPRESSED) {
      throw new IllegalArgumentException("not an uncompressed P-256 point");
    }
    BigInteger x = new BigInteger(1, point, 1, COORDINATE_SIZE);
    BigInteger y = new BigInteger(1, point, 1 + COORDINATE_SIZE, COORDINATE_SIZE);
    if (!onCurve(x, y)) {
      throw new IllegalArgumentException("the point is not on the P-256 curve");
    }
    try {
      return KeyFactory.getInstance("EC")
          .generatePublic(new ECPublicKeySpec(new ECPoint(x, y), PARAMETERS));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM cannot make P-256 keys", e);
    }
  }

  /**
   * Returns the 65-byte point of {@code key}.
   *
   * @throws IllegalArgumentException unless it is a P-256 key
   */
  public static byte[] encode(PublicKey key) {
    if (!(key instanceof ECPublicKey ec)
        || !ec.getParams().getCurve().equals(PARAMETERS.getCurve())) {
      throw new IllegalArgumentException("not a P-256 key");
    }
    ECPoint point = ec.getW();
    return Bytes.concat(
        new byte[] {UNCOMPRESSED}, coordinate(point.getAffineX()), coordinate(point.getAffineY()));
  }

  /** Says whether {@code signature}, r then s, is {@code key}'s ECDSA-SHA-256 of the message. */
  public static boolean verifies(PublicKey key, byte[] message, byte[] signature) {
    try {
      Signature verifier = Signature.getInstance("SHA256withECDSAinP1363Format");
      verifier.initVerify(key);
      verifier.update(message);
      return signature.length == SIGNATURE_SIZE && verifier.verify(signature);
    } catch (InvalidKeyException | SignatureException e) {
      return false;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JVM has no ECDSA", e);
    }
  }

  private static boolean onCurve(BigInteger x, BigInteger y) {
    EllipticCurve curve = PARAMETERS.getCurve();
    BigInteger p = ((ECFieldFp) curve.getField()).getP();
    BigInteger right = x.pow(3).add(curve.getA().multiply(x)).add(curve.getB());
    return x.compareTo(p) < 0 && y.compareTo(p) < 0 && y.pow(2).mod(p).equals(right.mod(p));
  }

  private static byte[] coordinate(BigInteger value) {
    byte[] padded = Bytes.concat(new byte[COORDINATE_SIZE], value.toByteArray());
    return Arrays.copyOfRange(padded, padded.length - COORDINATE_SIZE, padded.length);
  }

  private static ECParameterSpec parameters() {
    try {
      AlgorithmParameters parameters = AlgorithmParameters.getInstance("EC");
      parameters.init(new ECGenParameterSpec("secp256r1"));
      return parameters.getParameterSpec(ECParameterSpec.class);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM has no P-256", e);
    }
  }
}
