package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.provisioning.KeyFolder;
import org.securekeeper.host.internal.provisioning.SealedKeys;
import org.securekeeper.jni.Enclave;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.securekeeper.protocol.internal.files.Installation;
import org.securekeeper.protocol.internal.messages.Request;

/**
 * Checks this machine, and a stopped replica's set-up on it. Each check runs whatever went before.
 */
public final class Doctor {
  /** How a check came out. */
  public enum Verdict {
    OK,
    WARNING,
    FAILURE
  }

  /** The outcome of one check. The text of a failure gives the remedy. */
  public record Finding(Verdict verdict, String check, String text) {}

  private interface Check {
    /** Returns what is well, and throws what is not, with the remedy. */
    String run() throws IOException;
  }

  private static final List<String> CPU_FLAGS =
      List.of("aes", "pclmulqdq", "avx2", "bmi2", "movbe");

  // Bits of a file's mode.
  private static final int SET_GROUP = 02000;
  private static final int GROUP_AND_OTHERS = 077;
  private static final int OTHERS_WRITE = 02;

  private final Consumer<Finding> findings;
  private boolean failed;
  private @Nullable ServerFile file;
  private @Nullable Preflight preflight;

  private Doctor(Consumer<Finding> findings) {
    this.findings = findings;
  }

  /** Returns whether no check failed. Without a {@code zooCfg}, it checks only the machine. */
  public static boolean examine(@Nullable Path zooCfg, Consumer<Finding> findings) {
    return new Doctor(findings).examine(zooCfg);
  }

  private boolean examine(@Nullable Path config) {
    check("cpu", Doctor::cpu);
    if (config != null) {
      check("settings", () -> settings(config));
    }
    ServerFile read = file;
    if (read != null) {
      check("ports", () -> ports(read));
    }
    check("libraries", this::enclaves);
    Preflight checks = preflight;
    if (checks != null) {
      check("permissions", () -> permissions(checks));
    }
    return !failed;
  }

  private void check(String name, Check check) {
    try {
      say(Verdict.OK, name, check.run());
    } catch (IOException e) {
      failed = true;
      say(Verdict.FAILURE, name, String.valueOf(e.getMessage()));
    }
  }

  private void say(Verdict verdict, String name, String text) {
    findings.accept(new Finding(verdict, name, text));
  }

  private static String cpu() throws IOException {
    String flags = Files.readString(Path.of("/proc/cpuinfo"));
    List<String> missing =
        CPU_FLAGS.stream().filter(flag -> !flags.contains(" " + flag + " ")).toList();
    if (!missing.isEmpty()) {
      throw new MachineException(
          "It lacks " + missing + ". In a virtual machine, pass the host's CPU model through.");
    }
    return "it has " + String.join(", ", CPU_FLAGS);
  }

  private String settings(Path config) throws IOException {
    file = ServerFile.read(config);
    file.warnings().forEach(warning -> say(Verdict.WARNING, "settings", warning));
    Preflight checks = new Preflight(file);
    checks
        .unusedSettings()
        .forEach(
            name ->
                say(
                    Verdict.WARNING,
                    "settings",
                    "Remove " + name + ": " + Preflight.WHY_UNUSED + "."));
    checks.sharedWarnings().forEach(warning -> say(Verdict.WARNING, "settings", warning));
    preflight = checks;
    return config + " and its data folders are in order";
  }

  private String ports(ServerFile read) throws IOException {
    read.requireFreePorts();
    InetSocketAddress probes = preflight == null ? null : preflight.probeAddress();
    if (probes != null) {
      ServerFile.requireFree(probes);
    }
    return "all are free";
  }

  private String enclaves() throws IOException {
    Preflight checks = preflight;
    Images images = checks == null ? Images.in(Installation.nativeFolder()) : checks.images();
    platform(images);
    KeyFolder folder = checks == null ? null : new KeyFolder(checks.settings().keyDir(), images);
    EnclaveFactory enclaves =
        folder == null
            ? new EnclaveFactory(new Enclaves(images, new byte[Enclaves.MACHINE_KEY_SIZE]))
            : folder.enclaves();
    try (Enclave entry = enclaves.empty(EnclaveKind.ENTRY);
        Enclave counter = enclaves.empty(EnclaveKind.COUNTER)) {
      var both = PerKind.of(Map.of(EnclaveKind.ENTRY, entry, EnclaveKind.COUNTER, counter));
      check("evidence", () -> evidence(enclaves, both));
    }
    enclaves.requireEnoughHeap();
    if (checks != null && folder != null && checks.settings().sharing() == null) {
      check("keys", () -> keys(checks, folder, enclaves));
    }
    return "both enclaves start, from " + images.folder();
  }

  private void platform(Images images) {
    HardwareChecks hardware = new HardwareChecks(Path.of("/"), System.getenv());
    if (!images.isHardware()) {
      say(
          Verdict.WARNING,
          "sgx",
          "This %s build does not protect against root. For that, build with SGX_MODE=HW; this machine has %s SGX device."
              .formatted(images.platform(), hardware.hasDevice() ? "an" : "no"));
      return;
    }
    check("sgx", hardware::device);
    check("quoting", hardware::quotingAccess);
    check("provider", hardware::provider);
    Preflight checks = preflight;
    if (checks != null) {
      check("threads", () -> hardware.threads(checks.pool(checks.images()).maxEnclaves()));
    }
  }

  /** Does what a replica does for its owner, which alone can verify the result. */
  private static String evidence(EnclaveFactory factory, PerKind<Enclave> enclaves)
      throws IOException {
    var anyones =
        new Request.Challenge(new byte[Format.HASH_SIZE], new byte[Format.CHALLENGE_NONCE_SIZE]);
    factory.quoter().offers(enclaves, anyones);
    return factory.platform().images().isHardware()
        ? "both enclaves get a quote, with this machine's certificate"
        : "both enclaves answer a challenge";
  }

  private String keys(Preflight checks, KeyFolder folder, EnclaveFactory enclaves)
      throws IOException {
    SealedKeys keys =
        checks
            .deployment(folder, enclaves, warning -> say(Verdict.WARNING, "keys", warning))
            .keys();
    if (keys != null && keys.roster() != null) {
      VerifiedSettings.check(file, checks.settings())
          .forEach(warning -> say(Verdict.WARNING, "settings", warning));
    }
    return keys == null
        ? "it will wait for securekeeper provision"
        : "bundle " + keys.manifest().serial() + " unseals";
  }

  private String permissions(Preflight checks) throws IOException {
    for (Path folder : checks.dataFolders()) {
      if (!KeyDirectory.canWrite(folder)) {
        throw new MachineException(
            "This user cannot write " + folder + ". Make that folder, and chown it to this user.");
      }
    }
    Path keyDir = checks.settings().keyDir();
    if (!KeyDirectory.canWrite(keyDir)) {
      throw KeyDirectory.notWritable(keyDir);
    }
    int mode = Files.exists(keyDir) ? (int) Files.getAttribute(keyDir, "unix:mode") : 0;
    if ((mode & GROUP_AND_OTHERS) == 0) {
      return "the folders are writable, and the keys in " + keyDir + " are private";
    }
    // Kubernetes leaves a volume like this for a pod's fsGroup, and the pod cannot change it.
    if ((mode & (SET_GROUP | OTHERS_WRITE)) == SET_GROUP) {
      say(
          Verdict.WARNING,
          "permissions",
          "%s is shared with the group %s. Let no other user be in that group."
              .formatted(keyDir, Files.getAttribute(keyDir, "unix:gid")));
      return "the folders are writable";
    }
    throw new MachineException(
        "Other users can enter %s. Run chmod 700 on it; or, if it is the root of a volume, set securekeeper.keyDir to a folder inside it."
            .formatted(keyDir));
  }
}
