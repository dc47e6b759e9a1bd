package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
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

/** One deployment of {@code securekeeper dev}: the only one, or a tenant. */
final class DevDeployment {
  private final Path folder;
  private final List<String> addresses;
  private final List<String> names;

  /** Kept, so that a passphrase is asked for only once. */
  private @Nullable Secrets secrets;

  /**
   * {@code folder} has its owner, its client and its witnesses.
   *
   * @param addresses of its replicas
   * @param names further ones for its certificates
   */
  DevDeployment(Path folder, List<String> addresses, List<String> names) {
    this.folder = folder;
    this.addresses = addresses;
    this.names = names;
  }

  List<String> addresses() {
    return addresses;
  }

  Path owner() {
    return folder.resolve("owner");
  }

  Path client() {
    return folder.resolve("client");
  }

  Path witness(int number) {
    return folder.resolve("witness-" + number);
  }

  /** Without {@code witnesses} it is not verified. */
  void create(Images images, List<String> witnesses) throws IOException {
    var options = new OwnerFolder.Options(null, !images.isHardware(), Set.of(), List.of(), null);
    if (witnesses.isEmpty()) {
      OwnerFolder.create(owner(), options);
    } else {
      FirstEra.create(owner(), options, witnesses, folder);
    }
  }

  /** Brings the owner's and the client's folders up to date, and returns the owner's state. */
  OwnerState prepare(Images images, boolean verified) throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = OwnerFolder.open(owner())) {
      if (images.isHardware() && Delivery.collateralOf(owner.state().charter()).isEmpty()) {
        throw new BadInputException(
            "On hardware, quotes are verified with collateral. Set %s to the URL of Intel's service or of a PCCS."
                .formatted(Delivery.COLLATERAL_VARIABLE));
      }
      if (verified && !owner.state().witnessing().verified()) {
        throw new BadInputException(
            folder
                + " has a deployment that is not verified. Leave out --verified, or use another --dir.");
      }
      OwnerState state = owner.state().approving(ThisBuild.measurements());
      for (String known : state.replicas().addresses()) {
        state = addresses.contains(known) ? state : state.forgetting(known);
      }
      secrets = owner.secrets(new OwnPassphraseOption().source()::existing);
      owner.save(state.admitting(addresses, names));
      if (!Files.exists(client())) {
        ClientFolder.issue(owner, secrets, "dev", Duration.ofDays(3650), client());
      } else if (state.witnessing().verified()) { // its witnesses may have changed
        SafeFiles.write(
            client().resolve(WitnessList.FILE), WitnessList.of(state, secrets).getBytes(UTF_8));
      }
      return owner.state();
    }
  }

  /** Call it after {@link #prepare}, once the replicas listen. */
  void provision() throws IOException {
    try (OwnerFolder owner = OwnerFolder.open(owner())) {
      var ownProcesses = new Overrides(false, Set.copyOf(addresses));
      Delivery delivery = Delivery.of(owner, Objects.requireNonNull(secrets)).with(ownProcesses);
      if (!new Provisioner(delivery, new Outcomes())
          .provision(addresses, true, Duration.ofSeconds(10))) {
        throw new MachineException("Not every replica got its keys.");
      }
    }
  }
}
