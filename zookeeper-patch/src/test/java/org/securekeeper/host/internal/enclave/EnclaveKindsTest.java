package org.securekeeper.host.internal.enclave;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.securekeeper.attest.Role;
import org.securekeeper.jni.Images;
import org.securekeeper.protocol.internal.EnclaveKind;

/** Two public enums name the kinds of enclave too, and code finds their constants by name. */
class EnclaveKindsTest {
  @Test
  void thePublicEnumsHaveTheKindsOfTheCHeader() {
    List<String> kinds = Stream.of(EnclaveKind.values()).map(Enum::name).toList();
    assertThat(Images.Kind.values()).extracting(Enum::name).isEqualTo(kinds);
    assertThat(Role.values()).extracting(Enum::name).isEqualTo(kinds);
  }
}
