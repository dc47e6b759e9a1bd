package org.securekeeper.owner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.KeyAgreement;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.host.Fields;
import org.securekeeper.host.Wire;
import org.securekeeper.jni.Images;
import org.securekeeper.policy.Policy;

/** What the owner gives one enclave: a public manifest, and the secrets that it commits to. */
public final class Bundle {
  private static final String PURPOSE = "SecureKeeper v1 bundle";
  private static final int READ = 1;
  private static final int WRITE = 2;
  private static final int RETIRED = 3;

  private final Fields manifest = new Fields();
  private final Fields hidden = new Fields();
  private final State state;
  private final Secrets secrets;
  private final Claims recipient;

  /** With what both kinds of enclave need, under the state's present serial. */
  public Bundle(State state, Secrets secrets, Claims recipient, byte[] previous, Instant now) {
    this.state = state;
    this.secrets = secrets;
    this.recipient = recipient;
    addKeys(state, secrets, state.keySet(), now, manifest, hidden);
    manifest
        .addOptional(Fields.PREVIOUS, previous)
        .addOptional(Fields.KEY_SET, ByteBuffer.allocate(4).putInt(state.keySet()).array())
        .add(Fields.RECIPIENT, Images.sha256(recipient.encode()));
    hidden.addOptional(Fields.SALT, Crypto.random(32));
  }

  private static void addKeys(
      State state, Secrets secrets, int keySet, Instant now, Fields manifest, Fields hidden) {
    byte[] deployment = state.deployment();
    String set = keySet == 1 ? "" : " " + keySet;
    manifest
        .add(Fields.VERSION, ByteBuffer.allocate(4).putInt(1).array())
        .add(Fields.OWNERS, state.owners)
        .add(Fields.SERIAL, state.serial)
        .add(Fields.TIME, now.getEpochSecond());
    hidden
        .add(Fields.NAME_KEY, secrets.derive(deployment, "names" + set, 64))
        .add(Fields.ROOT_SIV, secrets.derive(deployment, "root" + set, 16))
        .add(Fields.SEQUENCE_KEY, secrets.derive(deployment, "sequence" + set, 32));
    for (int id = 1; id <= state.newestKey; id++) {
      int keyState =
          id < state.firstKeys.get(keySet - 1) ? RETIRED : id == state.writeKey ? WRITE : READ;
      manifest.add(Fields.KEY_STATE, ByteBuffer.allocate(8).putInt(id).putInt(keyState).array());
      if (keyState != RETIRED) {
        byte[] key = secrets.derive(deployment, "payload " + id, 32);
        hidden.add(Fields.PAYLOAD_KEY, ByteBuffer.allocate(36).putInt(id).put(key).array());
      }
    }
  }

  /** The keys of one set, for the offline tools. */
  public static byte[] offline(State state, Secrets secrets, int keySet) {
    Fields fields = new Fields();
    addKeys(state, secrets, keySet, Instant.EPOCH, fields, fields);
    return fields.toBytes();
  }

  /** A policy under made-up keys, for asking the enclave's code for its verdict. */
  public static byte[] forVerdicts(byte[] table, Instant now) {
    Fields fields = new Fields().add(Fields.POLICY, table);
    byte[] none = new byte[0];
    addKeys(new State(), new Secrets(Crypto.random(32), none, none, null), 1, now, fields, fields);
    return fields.toBytes();
  }

  /** Adds what only the entry enclave needs. */
  public Bundle withServer(byte[] certificate) throws IOException {
    if (state.policy != null) { // among the secrets, since it has names in it
      hidden.add(Fields.POLICY, Policy.parse(state.policy).table());
    }
    manifest.add(Fields.CERTIFICATE, certificate);
    state.clientCas.forEach(ca -> manifest.add(Fields.CLIENT_CA, ca));
    for (State.Client client : state.clients) {
      if (client.revoked()) {
        manifest.add(Fields.REVOKED, HexFormat.of().parseHex(client.keyHash()));
      }
    }
    Setting.CLEAR_SCHEMES
        .list(state)
        .forEach(s -> manifest.add(Fields.CLEAR_SCHEME, s.getBytes(UTF_8)));
    String superDigest = Setting.SUPER_DIGEST.get(state);
    if (!superDigest.isEmpty()) {
      hidden.add(Fields.SUPER_DIGEST, superDigest.getBytes(UTF_8));
    } else if (state.insecurePlatform) { // such a host could read the passwords anyway
      manifest.add(Fields.HOST_SUPER_DIGEST, new byte[0]);
    }
    return this;
  }

  /** The manifest so far, to add to. */
  public Fields manifest() {
    return manifest;
  }

  byte[] secrets() {
    return hidden.toBytes();
  }

  /** Signs the manifest and encrypts the secrets to the recipient. Call it once. */
  public byte[] deliver() throws GeneralSecurityException {
    byte[] signed = manifest.add(Fields.SECRETS_HASH, Images.sha256(secrets())).toBytes();
    Signature signer = Signature.getInstance("SHA256withECDSAinP1363Format");
    signer.initSign(Pem.privateKey(secrets.signingKey()));
    signer.update(signed);
    byte[] signatures = Crypto.concat(new byte[] {0}, signer.sign());

    KeyPair sender = Crypto.newP256();
    byte[] senderPoint = P256.encode(sender.getPublic());
    KeyAgreement agreement = KeyAgreement.getInstance("ECDH");
    agreement.init(sender.getPrivate());
    agreement.doPhase(P256.decode(recipient.provisioningKey()), true);
    byte[] shared =
        Crypto.concat(agreement.generateSecret(), senderPoint, Images.sha256(recipient.encode()));
    byte[] key = Crypto.derive(shared, new byte[0], PURPOSE, 32);
    byte[] encrypted = Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, secrets());
    return Wire.join(List.of(signed, signatures, senderPoint, encrypted));
  }
}
