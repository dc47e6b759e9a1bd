package org.securekeeper.suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.kit.Product;

/** The checks that the build makes can fail. */
class BuildChecksTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"cpuid", "syscall", "rdtsc", "int $0x80", "inb $1, %al"})
  void anInstructionThatIsIllegalInAnEnclaveFailsTheBuild(String instruction) throws Exception {
    Path source = Files.writeString(folder.resolve("bad.s"), "culprit: " + instruction + "\n");
    Product.run(Product.process("as", source, "-o", folder.resolve("bad.o"))).ok();
    assertThat(
            Product.python("scripts/check_instructions.py", "HW", folder.resolve("bad.o")).failed())
        .contains("culprit holds " + instruction.replaceAll("b? .*", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "trusted { public int f([user_check] uint8_t *p); };",
        "trusted { public int f(uint8_t *p); };",
        "trusted { public int f(int a); }; untrusted { void g(int a); };"
      })
  void anEdlWithAHostPointerOrAnOcallFailsTheBuild(String body) throws Exception {
    Path edl = Files.writeString(folder.resolve("bad.edl"), "enclave { " + body + " };");
    assertThat(Product.python("scripts/virtual_edger.py", edl, folder).failed())
        .startsWith("EDL: ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SK_FRAME_NEW", "SK_FRAME_NEW = SK_FRAME_OLD + 1", "SK_FRAME_NEW = 010"})
  void aConstantThatJavaCouldMisreadFailsTheBuild(String enumerator) throws Exception {
    Path header = Files.createDirectory(folder.resolve("boundary")).resolve("frame.h");
    Files.writeString(header, "enum { SK_FRAME_OLD = 1, " + enumerator + " };");
    assertThat(Product.python("scripts/protocol_constants.py", folder, folder).failed())
        .startsWith("SK_FRAME_NEW needs a plain number");
  }

  @Test
  void anSgxBuildWithoutAnSdkSaysWhereToGetOne() throws Exception {
    ProcessBuilder make =
        Product.process("make", "-n", "-C", Product.ROOT, "SGX_MODE=HW", "SGX_SDK=" + folder);
    make.environment().remove("MAKEFLAGS");
    Product.Result result = Product.run(make);
    assertThat(result.code()).isNotZero();
    assertThat(result.output()).contains("needs the Intel SGX SDK", "github.com/intel/linux-sgx");
  }
}
