package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.authentication.Authentication;
import org.securekeeper.host.internal.deployment.Deployment;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.enclave.PoolLimits;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.DataFolder;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** What a replica checks before it starts. Each failure has a message for the operator. */
public final class Preflight {
  public static final String WHY_UNUSED =
      "the enclave does the clients' TLS, with what the owner provisions";

  private static final String UNUSED =
      "zookeeper\\.(ssl\\.(?!quorum\\.|authProvider).*|client\\.(portUnification|certReload))";

  private final @Nullable ServerFile file;
  private final Settings settings;
  private @Nullable Ownership data;
  private List<String> sharedWarnings = List.of();

  /** Checks the settings and the data folders. {@code file} is null for an embedded ZooKeeper. */
  public Preflight(@Nullable ServerFile file) throws IOException {
    this.file = file;
    settings = Settings.withKeysByDefaultIn(defaultKeyDir(file), System.getProperties());
    Authentication.digestAlgorithm();
    if (settings.sharing() != null) {
      checkShared();
      return;
    }
    for (Path folder : file == null ? List.<Path>of() : file.dataFolders()) {
      Ownership found = DataFolder.ownership(folder).orElse(data);
      if (found != null && data != null && !found.equals(data)) {
        throw DataFolder.foreign(folder, found, data);
      }
      if (found != null && !isWanted(found)) {
        throw DataFolder.foreign(folder, found, "deployment " + settings.deployment());
      }
      data = found;
    }
  }

  private void checkShared() throws IOException {
    if (file == null) {
      throw new BadInputException("A shared ensemble must be started from a zoo.cfg.");
    }
    for (Path folder : file.dataFolders()) {
      DataFolder.requireSharedOrEmpty(folder);
    }
    if (!KeyDirectory.canWrite(settings.keyDir())) {
      throw KeyDirectory.notWritable(settings.keyDir());
    }
    sharedWarnings = VerifiedSettings.checkShared(file, settings);
  }

  static @Nullable Path defaultKeyDir(@Nullable ServerFile file) throws IOException {
    if (file == null) {
      return null;
    }
    return file.dataFolders().isEmpty()
        ? KeyDirectory.besideConfiguration(file.path())
        : KeyDirectory.byDefault(file.path(), file.dataFolders().get(0));
  }

  private boolean isWanted(Ownership ownership) {
    return settings.deployment() == null || settings.deployment().equals(ownership.deployment());
  }

  public Settings settings() {
    return settings;
  }

  /** The limits in the settings, with as many enclaves as fit if they name no number. */
  PoolLimits pool(Images images) throws IOException {
    return settings
        .pool()
        .orMaxEnclaves(EnclaveBudget.ofThisMachine().enclaves(images.isVirtual()));
  }

  public List<Path> dataFolders() {
    return file == null ? List.of() : file.dataFolders();
  }

  /** Where the HTTP probes are answered. Null if they are off. */
  public @Nullable InetSocketAddress probeAddress() throws IOException {
    int port = settings.probePort();
    String host = settings.probePortAddress();
    if (port == 0) {
      return null;
    }
    if (file != null
        && Stream.concat(file.clientAddresses().stream(), file.otherAddresses().stream())
            .anyMatch(taken -> taken.getPort() == port)) {
      throw new BadInputException(
          "securekeeper.probePort must be a port of its own, and ZooKeeper uses " + port + ".");
    }
    if (host == null) {
      return new InetSocketAddress(
          file == null ? null : file.clientAddresses().get(0).getAddress(), port);
    }
    try {
      return new InetSocketAddress(InetAddress.getAllByName(host)[0], port);
    } catch (UnknownHostException e) {
      throw new BadInputException("securekeeper.probePortAddress is no known host: " + host, e);
    }
  }

  /** What the operator should mend, though the replica can start. */
  public List<String> warnings() {
    return Stream.concat(
            file == null ? Stream.empty() : file.warnings().stream(),
            Stream.concat(
                sharedWarnings.stream(),
                unusedSettings().stream().map(name -> name + " has no effect: " + WHY_UNUSED)))
        .toList();
  }

  /** Those that only a shared ensemble gets. */
  List<String> sharedWarnings() {
    return sharedWarnings;
  }

  /** Stock's TLS settings that are set and no longer apply. */
  public List<String> unusedSettings() {
    return System.getProperties().stringPropertyNames().stream()
        .filter(name -> file != null && name.matches(UNUSED))
        .map(name -> name.substring("zookeeper.".length()))
        .sorted()
        .toList();
  }

  public Images images() throws IOException {
    Images images;
    try {
      images = Images.in(NativeFiles.locate(settings));
    } catch (FileSystemException e) { // the server jar alone unpacks them into keyDir
      throw KeyDirectory.canWrite(settings.keyDir())
          ? e
          : KeyDirectory.notWritable(settings.keyDir());
    }
    for (Path folder : dataFolders()) {
      requireKeysOutside(folder, images);
    }
    return images;
  }

  /** ZooKeeper's own folder inside {@code dataFolder} may be a link to another disk. */
  void requireKeysOutside(Path dataFolder, Images images) throws IOException {
    for (Path folder : List.of(dataFolder, dataFolder.resolve("version-2"))) {
      if (images.isVirtual() && SafeFiles.liesIn(settings.keyDir(), folder)) {
        throw new BadInputException(
            "On VIRTUAL, whoever copies %s would get the keys with the data. Set securekeeper.keyDir to a folder outside it."
                .formatted(folder));
      }
    }
  }

  /**
   * Which deployment this replica serves, and its keys. If there are no usable keys but the replica
   * can wait for some, that is only a {@code warning}.
   */
  public Deployment.Start deployment(
      KeyFolder folder, EnclaveFactory enclaves, Consumer<String> warning) throws IOException {
    boolean writable = KeyDirectory.canWrite(settings.keyDir());
    String problem;
    try {
      SealedKeys keys = folder.read(enclaves).orElse(null);
      Ownership theirs = keys == null ? null : keys.manifest().ownership();
      if (theirs != null && isWanted(theirs) && (data == null || data.equals(theirs))) {
        if (!writable) {
          warning.accept(KeyDirectory.notWritable(settings.keyDir()).getMessage());
        }
        return new Deployment.Start(theirs.deployment(), folder, data, keys);
      }
      problem = theirs == null ? "the file does not exist" : "they belong to " + theirs;
    } catch (EnclaveException e) {
      throw new MachineException("Cannot start an enclave: " + e.getMessage() + ".", e);
    } catch (IOException e) {
      problem = e.getMessage();
    }
    String message = "No usable keys in " + folder.sealedFile() + ": " + problem + ".";
    String id = data == null ? settings.deployment() : data.deployment();
    if (file == null || id == null) {
      throw new BadInputException(
          message
              + " To wait for the owner's keys, add to zoo.cfg the securekeeper.deployment line that securekeeper init printed.");
    }
    if (!writable) {
      throw KeyDirectory.notWritable(settings.keyDir());
    }
    warning.accept(message);
    return new Deployment.Start(id, folder, data, null);
  }
}
