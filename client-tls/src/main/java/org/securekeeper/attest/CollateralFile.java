package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.attest.AttestationException.Reason;

/** Collateral from a file, which holds that of one platform model. */
final class CollateralFile {
  private CollateralFile() {}

  static Collateral read(Path file) throws AttestationException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(Collateral.MAX_SIZE + 1);
    } catch (IOException e) {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE, "cannot read the collateral file", e);
    }
    if (bytes.length > Collateral.MAX_SIZE) {
      throw new AttestationException(
          Reason.COLLATERAL_UNAVAILABLE,
          "collateral file " + file + " has more than " + Collateral.MAX_SIZE + " bytes");
    }
    return Collateral.fromJson(new String(bytes, UTF_8));
  }
}
