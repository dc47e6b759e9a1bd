package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.offline.FirstEra;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.provisioning.Overrides;
import org.securekeeper.owner.internal.provisioning.Provisioner;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.witness.WitnessList;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = "Set up an ensemble on loopback, and run it in the foreground.")
final class DevCommand implements Callable<Integer> {
  static final String FOLDER = "securekeeper-dev";

  @Option(
      names = "--dir",
      paramLabel = "D",
      defaultValue = FOLDER,
      description = "Default: ${DEFAULT-VALUE}.")
  Path folder;

  @Option(names = "--replicas", paramLabel = "N", description = "Default: as before in D, or 3.")
  @Nullable Integer replicas;

  @Option(
      names = "--port",
      paramLabel = "P",
      description = "Of the first replica. Default: as before in D, or 2181.")
  @Nullable Integer port;

  @Option(
      names = "--verified",
      description =
          "Verify the history, with one witness, or three from three replicas on. Default: as before in D.")
  boolean verified;

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    Images images = ThisBuild.images();
    DevLayout layout = DevLayout.plan(folder, replicas, port);
    if (!OwnerFolder.exists(layout.owner())) {
      var options = new OwnerFolder.Options(null, !images.isHardware(), Set.of(), List.of(), null);
      if (verified) {
        FirstEra.create(layout.owner(), options, layout.witnessAddresses(), layout.folder());
      } else {
        OwnerFolder.create(layout.owner(), options);
      }
    }
    try (DevWitnesses witnesses = new DevWitnesses(layout);
        DevReplicas running = new DevReplicas(layout)) {
      try (OwnerFolder owner = OwnerFolder.open(layout.owner())) {
        Secrets secrets = owner.secrets(new OwnerOptions()::passphrase);
        if (images.isHardware() && Delivery.collateralOf(owner.state().charter()).isEmpty()) {
          throw new BadInputException(
              "On hardware, quotes are verified with collateral. Set %s to the URL of Intel's service or of a PCCS."
                  .formatted(Delivery.COLLATERAL_VARIABLE));
        }
        if (verified && !owner.state().witnessing().verified()) {
          throw new BadInputException(
              layout.folder()
                  + " has a deployment that is not verified. Leave out --verified, or use another --dir.");
        }
        prepare(layout, owner, secrets);
        witnesses.start(owner.state().witnessing());
        running.start();
        running.awaitListening();
        var ownProcesses = new Overrides(false, Set.copyOf(layout.addresses()));
        var provisioner =
            new Provisioner(Delivery.of(owner, secrets).with(ownProcesses), new Outcomes());
        if (!provisioner.provision(layout.addresses(), true, Duration.ofSeconds(10))) {
          throw new MachineException("Not every replica got its keys.");
        }
      }
      running.awaitServing();
      announce(layout, images, witnesses.addresses());
      return running.watch();
    }
  }

  private static void prepare(DevLayout layout, OwnerFolder owner, Secrets secrets)
      throws IOException, GeneralSecurityException {
    OwnerState state = owner.state().approving(ThisBuild.measurements());
    for (String known : state.replicas().addresses()) {
      state = layout.addresses().contains(known) ? state : state.forgetting(known);
    }
    owner.save(state.admitting(layout.addresses(), List.of()));
    if (!Files.exists(layout.client())) {
      ClientFolder.issue(owner, secrets, "dev", Duration.ofDays(3650), layout.client());
    } else if (state.witnessing().verified()) { // its witnesses may have changed
      SafeFiles.write(
          layout.client().resolve(WitnessList.FILE),
          WitnessList.of(state, secrets).getBytes(UTF_8));
    }
    layout.write(HexFormat.of().formatHex(state.deployment()));
  }

  private static void announce(DevLayout layout, Images images, List<String> witnesses) {
    String servers = String.join(",", layout.addresses());
    String client = "'" + layout.client().toString().replace("'", "'\\''") + "'";
    System.out.printf("ready: %s on platform %s%n", servers, images.platform());
    System.out.printf(
        "  shell   %s shell --client %s --server %s%n", DevReplicas.launcher(), client, servers);
    System.out.printf(
        "  Java    the settings in %s%n", layout.client().resolve("client.properties"));
    System.out.printf("  others  ca.pem, cert.pem and key.pem in %s%n", layout.client());
    if (!witnesses.isEmpty()) {
      System.out.printf(
          "The history is verified, and witnessed at %s.%n", String.join(",", witnesses));
    }
    if (!images.isHardware()) {
      System.out.printf(
          "%s does not protect against this machine's root user.%n", images.platform());
    }
    System.out.println("Ctrl-C stops the replicas.");
  }
}
