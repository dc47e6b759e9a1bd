package org.securekeeper.suite;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Makes the permissions of files bind a process, also when the tests run as root. */
final class Unprivileged {
  private Unprivileged() {}

  static ProcessBuilder of(ProcessBuilder builder) {
    if (new UnixSystem().getUid() == 0) {
      builder.command().addAll(0, List.of("setpriv", "--bounding-set=-all", "--inh-caps=-all"));
    }
    return builder;
  }

  static void makeReadOnly(Path folder) throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("r-xr-xr-x"));
  }
}
