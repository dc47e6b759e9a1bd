package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.offline.FirstEra;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Make the owner's folder, and approve this build's enclaves.")
final class InitCommand implements Callable<Integer> {
  @Mixin OwnerOptions owner;

  @Option(names = "--no-passphrase", description = "Leave the secrets unencrypted.")
  boolean noPassphrase;

  @Option(
      names = "--insecure-platform",
      description = "Give keys to VIRTUAL, simulated and debug enclaves, whose host can read them.")
  boolean insecurePlatform;

  @Option(
      names = "--client-ca",
      paramLabel = "FILE",
      description = "Trust these CAs, not a new one.")
  @Nullable Path clientCa;

  @Option(
      names = "--client-ca-key",
      paramLabel = "FILE",
      description = "The key of one of them, for 'client add'.")
  @Nullable Path clientCaKey;

  @Mixin WitnessOptions witnesses;

  @Option(
      names = "--threshold",
      paramLabel = "K",
      description =
          "Make it a shared folder, which so many of the members open. Nobody ever holds it alone.")
  @Nullable Integer threshold;

  @Parameters(paramLabel = "MEMBER.pem", description = "With --threshold: the members.")
  List<Path> members = new ArrayList<>();

  /** Null for one owner. */
  private OwnerFolder.@Nullable Sharing sharing() throws IOException, GeneralSecurityException {
    if ((threshold == null) != members.isEmpty()) {
      throw new BadInputException(
          "--threshold and the members' .pem files go together. Put those files before --witness.");
    }
    if (!owner.members.folders.isEmpty()) {
      throw new BadInputException("init needs no member's key. Leave out --as.");
    }
    return threshold == null
        ? null
        : new OwnerFolder.Sharing(
            new Council(threshold, Card.readAll(members), List.of()).checked(), List.of());
  }

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    SafeFiles.requireEmpty(owner.folder);
    Path parent = witnesses.parent(owner.folder);
    if (!witnesses.addresses.isEmpty()) { // before the passphrase is asked for
      NextTerm.plan(Witnessing.NONE, List.of(), witnesses.addresses, parent);
    }
    TrustFile trusted = TrustFile.read(clientCa, clientCaKey);
    Set<String> measurements = ThisBuild.measurements();
    OwnerFolder.Sharing sharing = sharing();
    String passphrase = noPassphrase || sharing != null ? null : owner.members.source().chosen();
    var options =
        new OwnerFolder.Options(
            passphrase, insecurePlatform, measurements, trusted.cas(), trusted.key(), sharing);
    if (witnesses.addresses.isEmpty()) {
      OwnerFolder.create(owner.folder, options);
    } else {
      WitnessOptions.announce(FirstEra.create(owner.folder, options, witnesses.addresses, parent));
    }
    try (OwnerFolder made = owner.open()) {
      System.out.println(
          "Made " + owner.folder + ". Back it up: without it, the data cannot be read.");
      if (sharing != null) {
        ShareCommand.announce(sharing.council());
      }
      measurements.forEach(measurement -> System.out.println("Approved " + measurement));
      System.out.println("Add this line to the zoo.cfg of each replica:");
      System.out.println(
          "securekeeper.deployment=" + HexFormat.of().formatHex(made.state().deployment()));
    }
    return 0;
  }
}
