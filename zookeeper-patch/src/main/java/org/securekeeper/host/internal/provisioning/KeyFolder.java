package org.securekeeper.host.internal.provisioning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.MachineKey;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.securekeeper.protocol.internal.messages.MachineProof;
import org.securekeeper.protocol.internal.messages.Offer;

/**
 * What keyDir holds: one deployment's sealed keys, its owner's deposit and, where there is no SGX
 * hardware, the machine key.
 */
public final class KeyFolder {
  private static final String SEALED = "keys.sealed";
  private static final String MACHINE_KEY = "virtual-machine.key";

  private final Path folder;
  private final Images images;
  private final @Nullable MachineKey machineKey;
  private volatile byte[] deposit;

  /** Writes nothing. */
  public KeyFolder(Path folder, Images images) throws IOException {
    this(
        folder,
        images,
        images.isHardware() ? null : new MachineKey(images, folder.resolve(MACHINE_KEY)));
  }

  private KeyFolder(Path folder, Images images, @Nullable MachineKey machineKey)
      throws IOException {
    this.folder = folder;
    this.images = images;
    this.machineKey = machineKey;
    deposit = Files.exists(depositFile()) ? Files.readAllBytes(depositFile()) : new byte[0];
  }

  /** The folder of one tenant's keys, under the same machine key. */
  public KeyFolder ofTenant(String folderName) throws IOException {
    return new KeyFolder(DataFolder.tenantsIn(folder).resolve(folderName), images, machineKey);
  }

  public Path path() {
    return folder;
  }

  /** Whether a replica has stored any key in {@code folder}. */
  public static boolean hasKeys(Path folder) {
    return Files.exists(folder.resolve(SEALED)) || Files.exists(folder.resolve(MACHINE_KEY));
  }

  public Path sealedFile() {
    return folder.resolve(SEALED);
  }

  private Path depositFile() {
    return folder.resolve("owner.deposit");
  }

  /** Null on hardware, where the CPU has the key. */
  public @Nullable MachineKey machineKey() {
    return machineKey;
  }

  /** Makes the enclaves that can open this folder's sealed keys. */
  public EnclaveFactory enclaves() throws IOException {
    return new EnclaveFactory(
        machineKey == null
            ? new Enclaves(images, new byte[Enclaves.MACHINE_KEY_SIZE])
            : Enclaves.on(images, machineKey));
  }

  /** The keys, once each kind of enclave has shown that it can unseal them. */
  public Optional<SealedKeys> read(EnclaveFactory enclaves) throws IOException {
    if (!Files.exists(sealedFile())) {
      return Optional.empty();
    }
    SealedKeys keys = SealedKeys.decode(Files.readAllBytes(sealedFile()));
    for (EnclaveKind kind : EnclaveKind.values()) {
      enclaves.loaded(kind, keys.bundles().get(kind)).close();
    }
    return Optional.of(keys);
  }

  public void write(SealedKeys keys) throws IOException {
    SafeFiles.createPrivateDirectories(folder);
    if (machineKey != null) { // whatever the file holds by now, this is the key that sealed them
      machineKey.save();
    }
    SafeFiles.write(sealedFile(), keys.encode());
  }

  /** Empty if there is none. It outlasts the sealed keys, which an upgrade makes useless. */
  byte[] deposit() {
    return deposit;
  }

  void keep(byte[] newer) throws IOException {
    SafeFiles.createPrivateDirectories(folder);
    SafeFiles.write(depositFile(), newer);
    deposit = newer;
  }

  /** Saves the machine key first, because the owner will expect it from now on. */
  MachineProof prove(byte[] point, PerKind<Offer> offers) throws IOException {
    if (machineKey == null) {
      throw new RefusedException("on hardware, the quote names the machine");
    }
    if (!machineKey.isSaved()) {
      SafeFiles.createPrivateDirectories(folder);
      machineKey.save();
    }
    byte[] basePoint = new byte[MachineProof.POINT_SIZE];
    basePoint[0] = 9;
    return MachineProof.of(machineKey.agree(basePoint), machineKey.agree(point), offers);
  }
}
