package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.KeyFolder;
import org.securekeeper.host.Preflight;
import org.securekeeper.host.SealedKeys;
import org.securekeeper.host.ServerFile;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description = "Check this machine, and a replica's set-up on it. It changes nothing.")
final class DoctorCommand implements Callable<Integer> {
  private interface Check {
    /** Returns what is well, and throws what is not, with the remedy. */
    String run() throws IOException;
  }

  private static final List<String> CPU_FLAGS =
      List.of("aes", "pclmulqdq", "avx2", "bmi2", "movbe");
  private static final Path DEVICE = Path.of("/dev/sgx_enclave");

  @Parameters(arity = "0..1", paramLabel = "ZOO_CFG")
  @Nullable Path zooCfg;

  private boolean failed;
  private @Nullable ServerFile file;
  private @Nullable Preflight preflight;

  @Override
  public Integer call() {
    check("cpu", DoctorCommand::cpu);
    Path config = zooCfg;
    if (config != null) {
      check("settings", () -> settings(config));
    }
    ServerFile read = file;
    if (read != null) {
      check(
          "ports",
          () -> {
            read.requireFreePorts();
            return "all are free";
          });
    }
    check("libraries", this::enclaves);
    Preflight checks = preflight;
    if (checks != null) {
      check("permissions", () -> permissions(checks));
    }
    return failed ? 1 : 0;
  }

  private void check(String name, Check check) {
    try {
      say("ok", name, check.run());
    } catch (IOException e) {
      failed = true;
      say("FAIL", name, String.valueOf(e.getMessage()));
    }
  }

  private static void say(String verdict, String name, String text) {
    System.out.printf("%-4s  %-11s  %s%n", verdict, name, Main.printable(text));
  }

  private static String cpu() throws IOException {
    String flags = Files.readString(Path.of("/proc/cpuinfo"));
    List<String> missing =
        CPU_FLAGS.stream().filter(flag -> !flags.contains(" " + flag + " ")).toList();
    if (!missing.isEmpty()) {
      throw new IOException(
          "It lacks " + missing + ". In a virtual machine, pass the host's CPU model through.");
    }
    return "it has " + String.join(", ", CPU_FLAGS);
  }

  private String settings(Path config) throws IOException {
    file = ServerFile.read(config);
    Preflight checks = new Preflight(file);
    checks
        .unusedSettings()
        .forEach(
            name -> say("warn", "settings", "Remove " + name + ": " + Preflight.WHY_UNUSED + "."));
    preflight = checks;
    return config + " and its data folders are in order";
  }

  private String enclaves() throws IOException {
    Preflight checks = preflight;
    Images images = checks == null ? MeasureCommand.thisBuild() : checks.images();
    if (images.isHardware()) {
      check("sgx", DoctorCommand::device);
    } else {
      say(
          "warn",
          "sgx",
          "This "
              + images.platform()
              + " build does not protect against root. For that, build with SGX_MODE=HW; this machine has "
              + (Files.exists(DEVICE) ? "an" : "no")
              + " SGX device.");
    }
    KeyFolder folder = checks == null ? null : new KeyFolder(checks.settings().keyDir(), images);
    Enclaves enclaves =
        new Enclaves(
            images, folder == null ? new byte[Enclaves.MACHINE_KEY_SIZE] : folder.machineKey());
    for (Images.Kind kind : Images.Kind.values()) {
      enclaves.create(kind).close();
    }
    enclaves.reportTarget();
    if (checks != null && folder != null) {
      check(
          "keys",
          () -> {
            SealedKeys keys =
                checks.keys(folder, enclaves, warning -> say("warn", "keys", warning));
            return keys == null
                ? "it will wait for securekeeper provision"
                : "bundle " + keys.facts().serial() + " unseals";
          });
    }
    return "both enclaves start, from " + images.folder();
  }

  private static String device() throws IOException {
    if (!Files.exists(DEVICE)) {
      throw new IOException(
          "There is no " + DEVICE + ". Enable SGX in the firmware, and use Linux 6.0 or later.");
    }
    if (!Files.isWritable(DEVICE)) {
      throw new IOException("This user cannot use " + DEVICE + ". Add it to the group sgx.");
    }
    return DEVICE + " is usable";
  }

  private static String permissions(Preflight checks) throws IOException {
    Path keyDir = checks.settings().keyDir();
    List<Path> written = new ArrayList<>(checks.dataFolders());
    written.add(keyDir);
    for (Path folder : written) {
      Path existing = folder.toAbsolutePath();
      while (existing != null && !Files.exists(existing)) {
        existing = existing.getParent();
      }
      if (existing == null || !Files.isDirectory(existing) || !Files.isWritable(existing)) {
        throw new IOException(
            "This user cannot write " + folder + ". Make that folder, and chown it to this user.");
      }
    }
    if (Files.exists(keyDir)
        && !PosixFilePermissions.toString(Files.getPosixFilePermissions(keyDir))
            .endsWith("------")) {
      throw new IOException("Other users can enter " + keyDir + ". Run chmod 700 on it.");
    }
    return "the folders are writable, and the keys are private";
  }
}
