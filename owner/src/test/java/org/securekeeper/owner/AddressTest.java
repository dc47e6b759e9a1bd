package org.securekeeper.owner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.securekeeper.protocol.internal.failure.BadInputException;

class AddressTest {
  @ParameterizedTest
  @CsvSource({"ZK1.Example.org:2181, zk1.example.org:2181", "[::1]:65535, [::1]:65535"})
  void anAddressHasOneSpelling(String typed, String kept) throws Exception {
    assertThat(Address.parse(typed)).hasToString(kept);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "host", "host:0", "host:65536", "::1:2181", "a b:1", "a:1,b:2"})
  void anythingElseIsRefusedByName(String typed) {
    assertThatThrownBy(() -> Address.parse(typed))
        .isInstanceOf(BadInputException.class)
        .hasMessage("\"" + typed + "\" is not HOST:PORT.");
  }
}
