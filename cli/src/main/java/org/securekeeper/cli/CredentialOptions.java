package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.securekeeper.cli.internal.ClientTls;
import org.securekeeper.client.internal.ClientSettings;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** How the commands that act as a client are told its credentials. */
final class CredentialOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--client",
      paramLabel = "DIR",
      defaultValue = DevCommand.FOLDER + "/client",
      description =
          "A client's folder, or any with ca.pem, cert.pem and key.pem. Default: ${DEFAULT-VALUE}.")
  Path folder;

  @Option(
      names = "--cert",
      paramLabel = "PEM",
      description = "In place of a folder: the client's certificate, with any intermediate CAs.")
  @Nullable Path certificate;

  @Option(names = "--key", paramLabel = "PEM", description = "Default: the file of --cert.")
  @Nullable Path key;

  @Option(names = "--ca", paramLabel = "PEM", description = "The CAs that certify the servers.")
  @Nullable Path ca;

  @Option(
      names = "--attest",
      paramLabel = "NAME=VALUE",
      description =
          "Check each server's enclave, with this securekeeper.client setting. Begin with"
              + " measurements=HEX, and repeat the flag for others.")
  Map<String, String> attestation = new HashMap<>();

  /** The flags win over the folder's settings, and those over the system properties. */
  ClientTls read() throws IOException {
    Properties settings = new Properties();
    Properties system = System.getProperties();
    system.stringPropertyNames().stream()
        .filter(name -> name.startsWith("zookeeper.") || name.startsWith(ClientSettings.PREFIX))
        .forEach(name -> settings.setProperty(name, system.getProperty(name)));
    settings.putAll(certificate == null && key == null && ca == null ? ofFolder() : ofFiles());
    attestation.forEach((name, value) -> settings.setProperty(ClientSettings.PREFIX + name, value));
    return new ClientTls(settings);
  }

  private Properties ofFolder() throws IOException {
    Path inFolder = folder.resolve("cert.pem");
    return Files.exists(folder.resolve("client.properties")) || !Files.exists(inFolder)
        ? ClientFolder.read(folder)
        : ClientTls.settingsFor(inFolder, folder.resolve("key.pem"), folder.resolve("ca.pem"));
  }

  private Properties ofFiles() throws BadInputException {
    if (certificate == null
        || ca == null
        || command.commandLine().getParseResult().hasMatchedOption("--client")) {
      throw new BadInputException("Give either --client, or --cert, --key and --ca.");
    }
    Path keyFile = key == null ? certificate : key;
    for (Path file : List.of(certificate, keyFile, ca)) {
      if (Files.isDirectory(file)) {
        throw new BadInputException(file + " is a folder. Give a PEM file, or use --client.");
      }
    }
    return ClientTls.settingsFor(certificate, keyFile, ca);
  }
}
