package org.securekeeper.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.attest.TestPki;
import org.securekeeper.jni.EnclaveException;
import org.securekeeper.jni.Enclaves;
import org.securekeeper.jni.Images;
import org.securekeeper.kit.OwnJvm;
import org.securekeeper.kit.Product;
import org.securekeeper.kit.StandIns;

/** dcap_evidence.c, in this process, against a stand-in for Intel's quoting library. */
@OwnJvm
class QuotingLibraryTest {
  private static final List<String> FUNCTIONS =
      List.of("sgx_qe_get_target_info", "sgx_qe_get_quote_size", "sgx_qe_get_quote");
  private static final int CERTIFICATION_TYPE = 1046;
  private static final byte[] REPORT = new byte[432];
  private static final byte[] QUOTE = new TestPki().quote(new byte[32], new byte[64], false);

  @TempDir static Path folder;
  private static Enclaves enclaves;
  private static Throwable withoutTheLibrary;

  @BeforeAll
  static void load() throws Exception {
    new Random(1).nextBytes(REPORT);
    enclaves = new Enclaves(Images.in(StandIns.NATIVE), new byte[Enclaves.MACHINE_KEY_SIZE]);
    if (!Product.platform().equals("HW")) { // where the real one would be found
      withoutTheLibrary = catchThrowable(enclaves::reportTarget);
    }
    System.load(StandIns.quotingLibraryIn(folder).toString());
  }

  @BeforeEach
  void succeed() throws IOException {
    Files.write(folder.resolve("quote"), QUOTE);
    for (String function : FUNCTIONS) {
      Files.deleteIfExists(folder.resolve(function));
    }
  }

  private static byte[] quote() throws EnclaveException {
    enclaves.reportTarget();
    return enclaves.evidence(REPORT);
  }

  @Test
  void theTargetTheReportAndTheQuotePassWhole() throws Exception {
    assertThat(enclaves.reportTarget()).hasSize(512).containsOnly(0x5a);
    assertThat(quote()).isEqualTo(QUOTE);
    assertThat(folder.resolve("report")).hasBinaryContent(REPORT);
  }

  @Test
  void aMissingLibraryNamesItsPackage() {
    assumeFalse(Product.platform().equals("HW"));
    assertThat(withoutTheLibrary).hasMessageContaining("libsgx-dcap-ql");
  }

  @ParameterizedTest
  @CsvSource({
    "0xe003, no memory",
    "0xe012, no memory",
    "0xe00d, libsgx-ae-qe3",
    "0xe016, libsgx-ae-qe3",
    "0xe052, libsgx-ae-qe3",
    "0xe00e, libsgx-dcap-default-qpl",
    "0xe011, libsgx-dcap-default-qpl",
    "0xe014, try again",
    "0xe019, pccs_url",
    "0xe041, pccs_url",
    "0xe035, sgx_prv",
    "0xe03f, no SGX device",
    "0xe040, aesmd",
    "0xe042, aesmd",
    "0xe043, aesmd",
    "0xe047, register the machine",
    "0xe049, register the machine",
    "0xe065, TLS certificate",
    "0xe067, not valid JSON",
    "0xe001, sgx_ql_lib_common.h"
  })
  void eachErrorOfEachFunctionIsNamedWithItsRemedy(String status, String remedy) throws Exception {
    for (String function : FUNCTIONS) {
      Path script = Files.writeString(folder.resolve(function), status);
      assertThatThrownBy(QuotingLibraryTest::quote)
          .hasMessageStartingWith(function + " failed with status " + status)
          .hasMessageContaining(remedy);
      Files.delete(script);
    }
    assertThat(quote()).isEqualTo(QUOTE);
  }

  @Test
  void aQuoteWithoutCertificatesBlamesTheQuoteProvider() throws Exception {
    byte[] encryptedId = QUOTE.clone();
    encryptedId[CERTIFICATION_TYPE] = 3;
    for (byte[] quote :
        List.of(encryptedId, Arrays.copyOf(QUOTE, CERTIFICATION_TYPE), new byte[0])) {
      Files.write(folder.resolve("quote"), quote);
      assertThatThrownBy(QuotingLibraryTest::quote).hasMessageContaining("libsgx-dcap-default-qpl");
    }
  }

  @Test
  void aReportOrQuoteOfAnotherSizeIsRefused() throws Exception {
    assertThatThrownBy(() -> enclaves.evidence(new byte[431]))
        .hasMessageContaining("unexpected size");
    Files.write(folder.resolve("quote"), Arrays.copyOf(QUOTE, 16385));
    assertThatThrownBy(QuotingLibraryTest::quote).hasMessageContaining("unexpected size");
  }
}
