package org.securekeeper.owner.internal.pki;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.stream.Collectors;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.securekeeper.owner.TextFiles;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** Finds CRLs or signing requests in a file, which may be PEM or DER. */
final class PemBlocks {
  private static final byte SEQUENCE = 0x30;

  private PemBlocks() {}

  /** The blocks whose labels end in {@code label}, one after another. */
  static byte[] der(byte[] file, String name, String label) throws IOException {
    if (file.length > 1 && file[0] == SEQUENCE && file[1] < 0) {
      return file;
    }
    String text =
        TextFiles.decode(file, name).lines().map(String::strip).collect(Collectors.joining("\n"));
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    try (PemReader reader = new PemReader(new StringReader(text))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        if (block.getType().endsWith(label)) {
          all.writeBytes(block.getContent());
        }
      }
    } catch (IOException | IllegalStateException e) {
      throw new BadInputException(name + " has a PEM block that is damaged or cut short.", e);
    }
    return all.toByteArray();
  }
}
