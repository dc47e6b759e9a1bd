package org.securekeeper.owner.internal.files;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.List;
import org.securekeeper.attest.P256;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.failure.DamagedFileException;

/**
 * A document with a signature, which holds for one kind of document in one deployment.
 *
 * @param signer a member's name, or {@link #DEPLOYMENT}
 */
public record Signed(int format, String kind, String signer, JsonNode content, byte[] signature) {
  /** Signs with the deployment's own key, which is among the secrets. No member has this name. */
  public static final String DEPLOYMENT = "the deployment";

  /** Somebody who can sign for the deployment with that id. */
  public record Signer(String deployment, String name, PrivateKey key) {
    public Signed sign(String kind, Object content) throws GeneralSecurityException {
      JsonNode tree = Documents.tree(content);
      byte[] signature = Crypto.sign(key, message(kind, deployment, name, tree));
      return new Signed(Json.FORMAT, kind, name, tree, signature);
    }

    /** Leaves out the key. */
    @Override
    public String toString() {
      return name;
    }
  }

  public static Signed read(Path file) throws IOException {
    return Documents.read(file, Signed.class);
  }

  /** Whether {@code key} has signed this as a document of that kind and deployment. */
  public boolean isBy(PublicKey key, String wantedKind, String deployment) {
    return kind.equals(wantedKind)
        && P256.verifies(key, message(kind, deployment, signer, content), signature);
  }

  /** A failure names {@code file}. It checks no signature. */
  public <T> T content(Path file, Class<T> type) throws DamagedFileException {
    return Documents.convert(content, file, type);
  }

  private static byte[] message(String kind, String deployment, String signer, JsonNode content) {
    return Documents.compact(List.of("SecureKeeper v1 " + kind, deployment, signer, content));
  }
}
