package org.securekeeper.owner.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.files.Documents;
import org.securekeeper.owner.internal.state.ServerCa;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** server-ca.pem, the certificate that clients trust. */
final class ServerCaFile {
  private ServerCaFile() {}

  static Path in(Path folder) {
    return folder.resolve("server-ca.pem");
  }

  static Path write(Path folder, ServerCa serverCa) throws IOException {
    SafeFiles.write(in(folder), Pem.encode("CERTIFICATE", serverCa.certificate()));
    return in(folder);
  }

  /** Whether it has that certificate, and nothing else. */
  static boolean holds(Path folder, ServerCa serverCa) throws IOException {
    return Files.exists(in(folder))
        && new String(Documents.bytesOf(in(folder)), UTF_8)
            .replace("\r", "")
            .equals(new String(Pem.encode("CERTIFICATE", serverCa.certificate()), UTF_8));
  }
}
