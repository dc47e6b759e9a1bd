package org.securekeeper.host.internal.startup;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnclaveBudgetTest {
  @ParameterizedTest
  @CsvSource({
    "4,    1, 1048576, true,  5000",
    "4,    1, 1048576, false, 750",
    "1,    1, 1048576, true,  256",
    "64,   4, 65530,   true,  9588",
    "64,   4, 65530,   false, 4109",
    "1024, 4, 1048576, true,  65536",
    "1024, 4, 1048576, false, 8192"
  })
  void theDefaultFitsTheMemoryAndTheMappings(
      long gigabytes, long heap, long mappings, boolean virtual, int enclaves) {
    var machine = new EnclaveBudget(gigabytes * 1_000_000_000, heap * 1_000_000_000, mappings);
    assertThat(machine.enclaves(virtual)).isEqualTo(enclaves);
  }
}
