package org.securekeeper.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.securekeeper.client.TestBytes.base64;
import static org.securekeeper.client.TestBytes.join;
import static org.securekeeper.client.TestBytes.sha256;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;

/** A named Ed25519 key that signs checkpoints, as a witness or as the log. */
record TestWitness(String name, KeyPair keys) {
  static final int PLAIN = 1;
  static final int COSIGNATURE = 4;

  /** The same seed gives the same key. */
  static TestWitness of(String name, int seed) {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(new byte[] {(byte) seed});
      KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519");
      generator.initialize(NamedParameterSpec.ED25519, random);
      return new TestWitness(name, generator.generateKeyPair());
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }

  String vkey(int type) {
    return name + "+" + HexFormat.of().formatHex(id(type)) + "+" + base64(typedKey(type));
  }

  String sign(String text) {
    return line(join(id(PLAIN), signature(text)));
  }

  String cosign(String text, long time) {
    byte[] signature = signature("cosignature/v1\ntime " + time + "\n" + text);
    return line(join(id(COSIGNATURE), ByteBuffer.allocate(8).putLong(time).array(), signature));
  }

  private String line(byte[] value) {
    return "— " + name + " " + base64(value) + "\n";
  }

  private byte[] typedKey(int type) {
    byte[] info = keys.getPublic().getEncoded();
    return join(new byte[] {(byte) type}, Arrays.copyOfRange(info, info.length - 32, info.length));
  }

  private byte[] id(int type) {
    return Arrays.copyOf(sha256((name + "\n").getBytes(UTF_8), typedKey(type)), 4);
  }

  private byte[] signature(String message) {
    try {
      Signature signer = Signature.getInstance("Ed25519");
      signer.initSign(keys.getPrivate());
      signer.update(message.getBytes(UTF_8));
      return signer.sign();
    } catch (GeneralSecurityException e) {
      throw new AssertionError(e);
    }
  }
}
