package org.securekeeper.host.internal.provisioning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Optional;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.files.SafeFiles;

/**
 * One deployment's sealed keys on disk and, on VIRTUAL, the file that stands in for the CPU's key.
 */
public final class KeyFolder {
  private final Path folder;
  private final boolean virtual;
  private final byte[] machineKey;

  /** Writes nothing. */
  public KeyFolder(Path folder, Images images) throws IOException {
    this.folder = folder;
    this.virtual = images.isVirtual();
    byte[] stored =
        Files.exists(machineKeyFile()) ? Files.readAllBytes(machineKeyFile()) : new byte[0];
    this.machineKey = stored.length == Enclaves.MACHINE_KEY_SIZE ? stored : newMachineKey();
  }

  private static byte[] newMachineKey() {
    byte[] key = new byte[Enclaves.MACHINE_KEY_SIZE];
    new SecureRandom().nextBytes(key);
    return key;
  }

  private Path machineKeyFile() {
    return folder.resolve("virtual-machine.key");
  }

  public Path sealedFile() {
    return folder.resolve("keys.sealed");
  }

  public byte[] machineKey() {
    return machineKey.clone();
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
    if (virtual) {
      SafeFiles.write(machineKeyFile(), machineKey);
    }
    SafeFiles.write(sealedFile(), keys.encode());
  }
}
