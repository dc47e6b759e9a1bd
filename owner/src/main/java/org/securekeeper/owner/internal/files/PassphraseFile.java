package org.securekeeper.owner.internal.files;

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
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * A file of secrets, which a passphrase may encrypt.
 *
 * @param purpose keeps one kind of file from passing for another
 */
public record PassphraseFile<T>(Path file, String purpose, Class<T> type) {
  /** Without a salt, the content is not encrypted. */
  private record Stored(int format, byte @Nullable [] salt, byte[] content) {}

  public void write(T secrets, @Nullable String passphrase)
      throws IOException, GeneralSecurityException {
    byte[] content = Json.MAPPER.writeValueAsBytes(secrets);
    byte[] salt = null;
    if (passphrase != null) {
      salt = Crypto.random(16);
      content = Crypto.cipherOnce(Cipher.ENCRYPT_MODE, stretch(passphrase, salt), purpose, content);
    }
    SafeFiles.write(file, Json.MAPPER.writeValueAsBytes(new Stored(Json.FORMAT, salt, content)));
  }

  /** Asks for the passphrase only if the file is encrypted. */
  public T read(Secrets.Passphrase passphrase) throws IOException, GeneralSecurityException {
    Stored stored = Json.read(file, Stored.class);
    byte[] content = stored.content();
    byte[] salt = stored.salt();
    try {
      if (salt != null) {
        byte[] key = stretch(passphrase.get(), salt);
        content = Crypto.cipherOnce(Cipher.DECRYPT_MODE, key, purpose, content);
      }
      return Json.MAPPER.readValue(content, type);
    } catch (AEADBadTagException e) {
      throw new WrongPassphraseException(file, e);
    } catch (JacksonException e) {
      throw Json.damaged(file, e);
    }
  }

  private static byte[] stretch(String passphrase, byte[] salt) {
    byte[] normal = Normalizer.normalize(passphrase, Normalizer.Form.NFC).getBytes(UTF_8);
    return SCrypt.generate(normal, salt, 1 << 17, 8, 1, Format.KEY_SIZE);
  }
}
