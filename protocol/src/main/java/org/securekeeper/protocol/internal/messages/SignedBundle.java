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
 */
public record SignedBundle(
    Manifest manifest, byte[] signatures, byte[] senderKey, byte[] encryptedSecrets) {
  public byte[] encode() {
    return WireWriter.join(List.of(manifest.fields(), signatures, senderKey, encryptedSecrets));
  }

  public static SignedBundle decode(byte[] encoded) throws MalformedMessageException {
    WireReader reader = new WireReader(encoded);
    return new SignedBundle(
        new Manifest(reader.sized()), reader.sized(), reader.sized(), reader.sized());
  }
}
