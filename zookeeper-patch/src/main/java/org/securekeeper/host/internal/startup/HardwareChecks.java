package org.securekeeper.host.internal.startup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.failure.MachineException;

/**
 * What SGX hardware needs around it. Each check returns what is well, and throws what is not, with
 * the remedy.
 *
 * @param root of the file system
 */
record HardwareChecks(Path root, Map<String, String> environment) {
  private static final String DEVICE = "/dev/sgx_enclave";
  private static final String PROVISION_DEVICE = "/dev/sgx_provision";
  private static final String AESM_SOCKET = "/var/run/aesmd/aesm.socket";
  private static final String PROVIDER = "libdcap_quoteprov.so.1";
  private static final String PROVIDER_FILE = "/etc/sgx_default_qcnl.conf";
  private static final List<String> LIBRARY_FOLDERS =
      List.of("/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/local/lib");

  /** For the JVM, ZooKeeper and Netty. */
  private static final int OTHER_THREADS = 512;

  boolean hasDevice() {
    return Files.exists(at(DEVICE));
  }

  String device() throws IOException {
    return usable(DEVICE, "Enable SGX in the firmware, and use Linux 6.0 or later.", "sgx");
  }

  /** Intel's quoting enclaves run in this process, unless it is told to ask AESM. */
  String quotingAccess() throws IOException {
    if (!environment.containsKey("SGX_AESM_ADDR")) {
      return usable(
          PROVISION_DEVICE,
          "In a container, pass it in; or run AESM, and set SGX_AESM_ADDR=1.",
          "sgx_prv");
    }
    if (!Files.exists(at(AESM_SOCKET))) {
      throw new MachineException(
          "SGX_AESM_ADDR is set, and there is no " + AESM_SOCKET + ". Start the service aesmd.");
    }
    return "AESM makes the quotes";
  }

  /** The quote provider fetches the machine's certificate. AESM has its own. */
  String provider() throws IOException {
    if (environment.containsKey("SGX_AESM_ADDR")) {
      return "AESM fetches this machine's certificate";
    }
    String path = environment.getOrDefault("LD_LIBRARY_PATH", "");
    if (Stream.concat(Pattern.compile(":").splitAsStream(path), LIBRARY_FOLDERS.stream())
        .noneMatch(folder -> Files.exists(at(folder + "/" + PROVIDER)))) {
      throw new MachineException(
          "There is no " + PROVIDER + ". Install Intel's package libsgx-dcap-default-qpl.");
    }
    String file = environment.getOrDefault("QCNL_CONF_PATH", PROVIDER_FILE);
    if (!Files.isReadable(at(file))) {
      throw new MachineException(
          "This user cannot read " + file + ". It must name your PCCS as pccs_url.");
    }
    return PROVIDER + " and " + file + " are there";
  }

  /** With SGX2, Intel's runtime starts a thread for each enclave. */
  String threads(int maxEnclaves) throws IOException {
    int needed = maxEnclaves + OTHER_THREADS;
    Matcher limit =
        Pattern.compile("Max processes +(\\d{1,9}) ")
            .matcher(Files.readString(at("/proc/self/limits")));
    if (limit.find() && Integer.parseInt(limit.group(1)) < needed) {
      throw new MachineException(
          "%d enclaves need %d threads, and this user may have %s. Raise ulimit -u, or lower securekeeper.maxEnclaves."
              .formatted(maxEnclaves, needed, limit.group(1)));
    }
    return "this user may have the %d that %d enclaves need".formatted(needed, maxEnclaves);
  }

  private String usable(String device, String ifMissing, String group) throws IOException {
    if (!Files.exists(at(device))) {
      throw new MachineException("There is no " + device + ". " + ifMissing);
    }
    if (!Files.isWritable(at(device))) {
      throw new MachineException(
          "This user cannot use " + device + ". Add it to the group " + group + ".");
    }
    return device + " is usable";
  }

  private Path at(String path) {
    return Path.of(root.toString(), Path.of(path).toAbsolutePath().toString());
  }
}
