package org.securekeeper.owner.internal.crypto;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.generators.HKDFBytesGenerator;
import org.bouncycastle.crypto.macs.CMac;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.HKDFParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.securekeeper.attest.P256;
import org.securekeeper.protocol.internal.Format;

/** The few primitives that the owner's side needs. */
public final class Crypto {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Crypto() {}

  public static byte[] random(int size) {
    byte[] bytes = new byte[size];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  public static KeyPair newP256() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
    return generator.generateKeyPair();
  }

  /** The SubjectPublicKeyInfo that goes with an RSA or elliptic-curve key. */
  public static byte[] publicHalf(PrivateKey key) throws IOException {
    PrivateKeyInfo info = PrivateKeyInfo.getInstance(key.getEncoded());
    byte[] bits;
    if (PrivateKeyFactory.createKey(info) instanceof ECPrivateKeyParameters curve) {
      bits = curve.getParameters().getG().multiply(curve.getD()).getEncoded(false);
    } else {
      RSAPrivateKey rsa = RSAPrivateKey.getInstance(info.parsePrivateKey());
      bits = new RSAPublicKey(rsa.getModulus(), rsa.getPublicExponent()).getEncoded();
    }
    return new SubjectPublicKeyInfo(info.getPrivateKeyAlgorithm(), bits).getEncoded();
  }

  /** The shared secret of a key agreement, such as "ECDH". */
  public static byte[] agree(String algorithm, PrivateKey own, PublicKey other)
      throws GeneralSecurityException {
    KeyAgreement agreement = KeyAgreement.getInstance(algorithm);
    agreement.init(own);
    agreement.doPhase(other, true);
    return agreement.generateSecret();
  }

  /** As the enclaves check it: ECDSA with SHA-256, and r and s side by side. */
  public static byte[] sign(PrivateKey key, byte[] message) throws GeneralSecurityException {
    Signature signer = Signature.getInstance("SHA256withECDSAinP1363Format");
    signer.initSign(key);
    signer.update(message);
    return signer.sign();
  }

  /** The public half of the signing key, from an owner set. Its threshold and count come first. */
  public static PublicKey keyOf(byte[] owners) {
    return P256.decode(Arrays.copyOfRange(owners, 2, owners.length));
  }

  /**
   * One link of the enclaves' chains: AES-CMAC of a block that starts with {@code purpose}, and
   * more.
   */
  public static byte[] chain(byte[] key, byte[] input, int... purpose) {
    byte[] block = new byte[Format.BLOCK_SIZE];
    for (int i = 0; i < purpose.length; i++) {
      block[i] = (byte) purpose[i];
    }
    CMac mac = new CMac(AESEngine.newInstance());
    mac.init(new KeyParameter(key));
    mac.update(block, 0, block.length);
    mac.update(input, 0, input.length);
    mac.doFinal(block, 0);
    return block;
  }

  /** HKDF-SHA-256. */
  public static byte[] derive(byte[] secret, byte[] salt, String purpose, int size) {
    HKDFBytesGenerator hkdf = new HKDFBytesGenerator(new SHA256Digest());
    hkdf.init(new HKDFParameters(secret, salt, purpose.getBytes(US_ASCII)));
    byte[] key = new byte[size];
    hkdf.generateBytes(key, 0, size);
    return key;
  }

  /** AES-256-GCM with a nonce of zeros, so {@code key} must serve one message only. */
  public static byte[] cipherOnce(int mode, byte[] key, String purpose, byte[] input)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
    cipher.updateAAD(purpose.getBytes(US_ASCII));
    return cipher.doFinal(input);
  }
}
