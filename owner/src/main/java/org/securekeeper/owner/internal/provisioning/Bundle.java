package org.securekeeper.owner.internal.provisioning;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import javax.crypto.Cipher;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.pki.ServerChain;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.policy.Policy;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.DamagedFileException;
import org.securekeeper.protocol.internal.messages.SignedBundle;

/** What the owner gives one enclave: a public manifest, and the secrets that it commits to. */
public final class Bundle {
  private static final String PURPOSE = "SecureKeeper v1 bundle";

  private final Fields manifest = new Fields();
  private final Fields hidden = new Fields();
  private final Secrets secrets;
  private final Claims recipient;
  private final Instant now;

  /**
   * Starts with what every kind of enclave needs, under the state's present serial.
   *
   * @param previous the hash of the manifest that the replica last confirmed
   */
  public Bundle(OwnerState state, Secrets secrets, Claims recipient, byte[] previous, Instant now) {
    this.secrets = secrets;
    this.recipient = recipient;
    this.now = now;
    int keySet = state.keys().keySet();
    new KeyFields(state, secrets).addTo(manifest, hidden, keySet, now);
    manifest
        .addOptional(BundleField.PREVIOUS, previous)
        .addOptional(BundleField.KEY_SET, new WireWriter().u32(keySet).toBytes())
        .add(BundleField.RECIPIENT, Sha256.of(recipient.encode()));
    if (state.witnessing().verified()) {
      new KeyFields(state, secrets).addHistoryTo(manifest, hidden);
    }
    hidden.addOptional(BundleField.SALT, Crypto.random(32));
  }

  /** Adds what only the entry enclave needs, with its TLS {@code certificate} in DER. */
  public Bundle withServer(OwnerState state, byte[] certificate) throws IOException {
    return withServer(state, certificate, Revocations.all(state.clients()));
  }

  Bundle withServer(OwnerState state, byte[] certificate, Revocations revocations)
      throws IOException {
    Charter charter = state.charter();
    Policy policy = Policy.parse(Objects.requireNonNullElse(charter.policy(), ""));
    policy.requireNoMarksUnless(state.witnessing().verified());
    if (charter.policy() != null) { // among the secrets, since it has names in it
      hidden.add(BundleField.POLICY, policy.table());
    }
    if (state.witnessing().verified()) {
      hidden.add(BundleField.MARKS, policy.markTable());
      manifest.addOptional(BundleField.ARCHIVE, new KeyFields(state, secrets).archiveField());
    }
    manifest.add(BundleField.CERTIFICATE, certificate);
    try {
      for (X509Certificate ca :
          state.serverCa().signed().map(ServerChain::served).orElse(List.of())) {
        manifest.add(BundleField.CERTIFICATE, ca.getEncoded());
      }
      TrustFields.addTo(manifest, state, revocations, now);
    } catch (GeneralSecurityException e) {
      throw new DamagedFileException("A CA's certificate in the owner's folder is damaged.", e);
    }
    for (String scheme : charter.list(Setting.CLEAR_SCHEMES)) {
      manifest.add(BundleField.CLEAR_SCHEME, scheme.getBytes(UTF_8));
    }
    String superDigest = charter.superDigest(secrets);
    if (!superDigest.isEmpty()) {
      hidden.add(BundleField.SUPER_DIGEST, superDigest.getBytes(UTF_8));
    } else if (charter.insecurePlatform()) { // such a host could read the passwords anyway
      manifest.add(BundleField.HOST_SUPER_DIGEST, new byte[0]);
    }
    return this;
  }

  /** The manifest so far, to add to. */
  public Fields manifest() {
    return manifest;
  }

  /** The secret fields so far, in clear. */
  public byte[] secrets() {
    return hidden.toBytes();
  }

  /** Signs the manifest and encrypts the secrets to the recipient. Call it once. */
  public SignedBundle sign() throws GeneralSecurityException {
    byte[] signed = manifest.add(BundleField.SECRETS_HASH, Sha256.of(secrets())).toBytes();
    byte[] signature = Crypto.sign(Pem.privateKey(secrets.signingKey()), signed);
    byte[] firstOwner = {0};
    byte[] signatures = new WireWriter().bytes(firstOwner).bytes(signature).toBytes();

    KeyPair sender = Crypto.newP256();
    byte[] senderPoint = P256.encode(sender.getPublic());
    byte[] shared =
        new WireWriter()
            .bytes(
                Crypto.agree("ECDH", sender.getPrivate(), P256.decode(recipient.provisioningKey())))
            .bytes(senderPoint)
            .bytes(Sha256.of(recipient.encode()))
            .toBytes();
    byte[] key = Crypto.derive(shared, new byte[0], PURPOSE, Format.KEY_SIZE);
    byte[] encrypted = Crypto.cipherOnce(Cipher.ENCRYPT_MODE, key, PURPOSE, secrets());
    return new SignedBundle(new Manifest(signed), signatures, senderPoint, encrypted);
  }
}
