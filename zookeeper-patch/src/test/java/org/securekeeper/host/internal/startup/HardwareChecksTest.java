package org.securekeeper.host.internal.startup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A made-up machine gains what it needs, one step of the first run's checklist at a time. */
class HardwareChecksTest {
  @TempDir Path root;

  private void add(String path, String content) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), content);
  }

  @Test
  void quotingInThisProcessNeedsBothDevicesAndAProviderWithItsFile() throws IOException {
    HardwareChecks checks = new HardwareChecks(root, Map.of());
    assertThatThrownBy(checks::device).hasMessageContaining("Enable SGX in the firmware");
    add("dev/sgx_enclave", "");
    assertThat(checks.device()).isEqualTo("/dev/sgx_enclave is usable");
    assertThatThrownBy(checks::quotingAccess)
        .hasMessageContaining("There is no /dev/sgx_provision");
    add("dev/sgx_provision", "");
    assertThat(checks.quotingAccess()).isEqualTo("/dev/sgx_provision is usable");
    assertThatThrownBy(checks::provider).hasMessageContaining("libsgx-dcap-default-qpl");
    add("usr/lib64/libdcap_quoteprov.so.1", "");
    assertThatThrownBy(checks::provider).hasMessageContaining("/etc/sgx_default_qcnl.conf");
    add("etc/sgx_default_qcnl.conf", "{}");
    assertThat(checks.provider()).endsWith("are there");
  }

  @Test
  void quotingThroughAesmNeedsOnlyItsSocket() throws IOException {
    HardwareChecks checks = new HardwareChecks(root, Map.of("SGX_AESM_ADDR", "1"));
    assertThatThrownBy(checks::quotingAccess).hasMessageContaining("Start the service aesmd");
    add("var/run/aesmd/aesm.socket", "");
    assertThat(List.of(checks.quotingAccess(), checks.provider()))
        .allMatch(text -> text.startsWith("AESM"));
  }

  @Test
  void eachEnclaveNeedsAThread() throws IOException {
    HardwareChecks checks = new HardwareChecks(root, Map.of());
    add("proc/self/limits", "Max processes             4096                 8192    processes\n");
    assertThatThrownBy(() -> checks.threads(4096)).hasMessageContaining("need 4608 threads");
    assertThat(checks.threads(1000)).contains("1512");
    add(
        "proc/self/limits",
        "Max processes             unlimited            unlimited    processes\n");
    assertThat(checks.threads(4096)).contains("4608");
  }
}
