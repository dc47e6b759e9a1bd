package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import org.apache.zookeeper.common.PathUtils;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.Keys;
import org.securekeeper.owner.internal.offline.Revealer;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "path", description = "Translate between a client's path and the host's.")
final class PathCommand {
  @Command(description = "Print the path that the host sees.")
  void encrypt(@Mixin OwnerOptions options, @Parameters(paramLabel = "PATH") String path)
      throws IOException, GeneralSecurityException {
    PathUtils.validatePath(path);
    try (OwnerFolder owner = options.open()) {
      Keys keys = Keys.present(owner.state(), options.secrets(owner));
      System.out.println(keys.cipher().encryptPath(path));
    }
  }

  @Command(description = "Print the path that clients see.")
  void decrypt(@Mixin OwnerOptions options, @Parameters(paramLabel = "PATH") String path)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Revealer revealer = Revealer.of(owner.state(), options.secrets(owner));
      System.out.println(
          revealer
              .path(path)
              .orElseThrow(
                  () ->
                      new BadInputException(
                          "That is not a whole stored path of this deployment.")));
    }
  }
}
