package org.securekeeper.owner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import org.bouncycastle.crypto.generators.SCrypt;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.SafeFiles;

/**
 * The owner's root secret and private keys (PKCS#8). They are written once, by {@code init}.
 *
 * @param clientCaKey null if the owner's own CA issues the clients' certificates elsewhere
 */
public record Secrets(
    byte[] root, byte[] signingKey, byte[] serverCaKey, byte @Nullable [] clientCaKey) {
  /** Asked only if a file needs it. */
  public interface Passphrase {
    String get() throws IOException;
  }

  /** Without a salt, the content is not encrypted. */
  private record Stored(int format, byte @Nullable [] salt, byte[] content) {}

  private static final String PURPOSE = "SecureKeeper v1 owner";

  void write(Path file, @Nullable String passphrase) throws IOException, GeneralSecurityException {
    byte[] content = Json.MAPPER.writeValueAsBytes(this);
    byte[] salt = null;
    if (passphrase != null) {
      salt = Crypto.random(16);
      content = Crypto.cipherOnce(Cipher.ENCRYPT_MODE, stretch(passphrase, salt), PURPOSE, content);
    }
    SafeFiles.write(file, Json.MAPPER.writeValueAsBytes(new Stored(Json.FORMAT, salt, content)));
  }

  static Secrets read(Path file, Passphrase passphrase)
      throws IOException, GeneralSecurityException {
    Stored stored = Json.read(file, Stored.class);
    byte[] content = stored.content();
    byte[] salt = stored.salt();
    try {
      if (salt != null) {
        content =
            Crypto.cipherOnce(
                Cipher.DECRYPT_MODE, stretch(passphrase.get(), salt), PURPOSE, content);
      }
      return Json.MAPPER.readValue(content, Secrets.class);
    } catch (AEADBadTagException e) {
      throw new IOException("The passphrase does not open " + file + ".", e);
    } catch (JacksonException e) {
      throw new IOException(file + " is damaged. Restore it from a backup.", e);
    }
  }

  private static byte[] stretch(String passphrase, byte[] salt) {
    byte[] normal = Normalizer.normalize(passphrase, Normalizer.Form.NFC).getBytes(UTF_8);
    return SCrypt.generate(normal, salt, 1 << 17, 8, 1, 32);
  }

  /** A storage key of the one tenant that there is. */
  byte[] derive(byte[] deployment, String purpose, int size) {
    return Crypto.derive(root, deployment, "SecureKeeper v1 tenant 0 " + purpose, size);
  }
}
