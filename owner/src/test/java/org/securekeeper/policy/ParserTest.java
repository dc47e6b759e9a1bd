package org.securekeeper.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.securekeeper.protocol.internal.failure.BadInputException;

class ParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '\'',
      textBlock =
          """
      /a raed: anyone                  | line 2, column 4: there is no right raed. Did you mean read?
      /a read: checkVersion            | column 10: there is no condition checkVersion. Did you mean checksVersion?
      /a read: group(paymnts)          | column 16: there is no earlier group paymnts. Did you mean payments?
      /a read anyone                   | column 9: expected :
      /a read: cn(“x”)                 | column 13: expected a text in straight double quotes
      /a read: cn("x                   | column 13: this quote is never closed
      /a read: (anyone                 | column 17: expected )
      /a read: anyone anyone           | column 17: expected and, or
      /a read: before("x")             | there is no before
      /a read: after("2027-03-01")     | expected a time with its zone
      /a read: key("sha256:9f2c")      | 64 hex digits
      /a read: subject("billing")      | expected a distinguished name
      /a read: size <= 4k              | expected a number of bytes
      /a/**/b read: anyone             | column 1: ** can only be the last name
      /a//b read: anyone               | ZooKeeper has no such path: empty node name
      //** read: anyone                | ZooKeeper has no such path
      /zookeeper/quota/** all: anyone  | quotas follow the right admin
      a read: anyone                   | a line starts with a path
      keep                             | column 5: expected a path
      log /a /b                        | column 8: a keep or log line has only one path
      log /a, /b                       | has only one path
      keep /a read: anyone             | has only one path
      keep /a/**/b                     | ** can only be the last name
      log /zookeeper/quota/a           | quotas have neither versions nor an access log
      group payments = anyone          | defined already
      group big = size > 1             | a group says who belongs to it
      """)
  void aMistakeIsNamedWithItsPlace(String line, String message) {
    assertThatThrownBy(() -> Policy.parse("group payments = ou(\"Payments\")\n" + line))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "10.0.0.1, 0000006a000000040a000001",
    "::ffff:10.0.0.1, 0000006a0000001000000000000000000000ffff0a000001",
    ":10.0.0.1, 00000069000000093a31302e302e302e31",
    "+1.2.3.4, 00000069000000082b312e322e332e34"
  })
  void aSanIsAnAddressOrElseTextAndIsNeverLookedUp(String san, String field) throws Exception {
    byte[] table = Policy.parse("/a read: san(\"" + san + "\")").table();
    assertThat(HexFormat.of().formatHex(table)).endsWith(field);
  }

  @Test
  void marksGiveNoRightAndNeedAVerifiedDeployment() throws Exception {
    Policy policy = Policy.parse("/a read: anyone\nlog \"/b c/**\" # why\n\tkeep /a");
    assertThat(policy.table()).isEqualTo(Policy.parse("/a read: anyone").table());
    assertThat(policy.marks())
        .extracting(Policy.Rule::names)
        .containsExactly(List.of("b c"), List.of("a"));
    policy.requireNoMarksUnless(true);
    assertThatThrownBy(() -> policy.requireNoMarksUnless(false))
        .hasMessageStartingWith("Line 2 of the policy");
  }
}
