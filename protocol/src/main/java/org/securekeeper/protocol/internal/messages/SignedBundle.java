package org.securekeeper.protocol.internal.messages;

import java.util.List;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * A bundle as it travels from the owner to one enclave.
 *
 * @param signatures over the manifest, which commits to the secrets
 * @param senderKey the owner's half of the key agreement that encrypts the secrets
 * @param deposit for the host to keep and show to the owner, or empty. No enclave reads it.
 */
public record SignedBundle(
    Manifest manifest,
    byte[] signatures,
    byte[] senderKey,
    byte[] encryptedSecrets,
    byte[] deposit) {
  /** Without a deposit. */
  public SignedBundle(
      Manifest manifest, byte[] signatures, byte[] senderKey, byte[] encryptedSecrets) {
    this(manifest, signatures, senderKey, encryptedSecrets, new byte[0]);
  }

  public SignedBundle carrying(byte[] deposit) {
    return new SignedBundle(manifest, signatures, senderKey, encryptedSecrets, deposit);
  }

  public byte[] encode() {
    List<byte[]> values =
        List.of(manifest.fields(), signatures, senderKey, encryptedSecrets, deposit);
    return WireWriter.join(deposit.length == 0 ? values.subList(0, 4) : values);
  }

  public static SignedBundle decode(byte[] encoded) throws MalformedMessageException {
    WireReader reader = new WireReader(encoded);
    var bundle =
        new SignedBundle(
            new Manifest(reader.sized()), reader.sized(), reader.sized(), reader.sized());
    return reader.hasMore() ? bundle.carrying(reader.sized()) : bundle;
  }
}
