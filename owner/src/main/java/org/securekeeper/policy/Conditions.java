package org.securekeeper.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.securekeeper.protocol.internal.Condition;
import org.securekeeper.protocol.internal.Fact;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * Parses the condition of one line straight into the fields that enclaves/common/policy/policy.c
 * reads.
 *
 * @param ofRequest whether it may ask about the request; a group only says who belongs to it
 */
record Conditions(Line line, Map<String, Integer> groups, List<Long> times, boolean ofRequest) {
  private static final int BRACKETS_MAX = 16;
  private static final List<String> WORDS =
      List.of(
          "anyone",
          "cn",
          "ou",
          "subject",
          "san",
          "issuer",
          "key",
          "group",
          "size",
          "checksVersion",
          "ephemeral",
          "after");

  byte[] parse() throws IOException {
    return joined(Condition.ANY, 0);
  }

  /** "and" binds more tightly than "or". */
  private byte[] joined(int tag, int brackets) throws IOException {
    WireWriter parts = new WireWriter();
    int count = 0;
    do {
      parts.bytes(tag == Condition.ANY ? joined(Condition.ALL, brackets) : single(brackets));
      count++;
    } while (line.skipWord(tag == Condition.ANY ? "or" : "and"));
    return count == 1 ? parts.toBytes() : field(tag, parts.toBytes());
  }

  private byte[] single(int brackets) throws IOException {
    if (line.skip("(")) {
      if (brackets == BRACKETS_MAX) {
        throw line.error("brackets may nest 16 deep; name a part as a group");
      }
      byte[] inner = joined(Condition.ANY, brackets + 1);
      line.expect(")", "to close the bracket");
      return inner;
    }
    if (line.skipWord("before")) {
      throw line.error(
          "there is no before, since the host can freeze time; set a new policy when the time has come");
    }
    String word = line.oneOf(WORDS, "condition");
    if (!ofRequest && List.of("size", "checksVersion", "ephemeral").contains(word)) {
      throw line.error("a group says who belongs to it; put " + word + " in the rule");
    }
    return switch (word) {
      case "anyone" -> field(Condition.ALL, new byte[0]);
      case "checksVersion" -> number(Condition.CHECKS_VERSION, 0);
      case "ephemeral" -> number(Condition.EPHEMERAL, 0);
      case "size" -> size();
      default -> {
        line.expect("(", "after " + word);
        byte[] call =
            word.equals("group")
                ? number(
                    Condition.GROUP,
                    groups.getOrDefault(line.oneOf(groups.keySet(), "earlier group"), 0))
                : call(word, line.quoted());
        line.expect(")", "to close " + word + "(");
        yield call;
      }
    };
  }

  private byte[] size() throws IOException {
    boolean atMost = line.skip("<");
    if (!atMost && !line.skip(">")) {
      throw line.error("expected <=, <, >= or > after size");
    }
    boolean inclusive = line.skip("=");
    String digits = line.word();
    if (!digits.matches("[0-9]{1,10}") || (atMost && !inclusive && Long.parseLong(digits) == 0)) {
      throw line.error("expected a number of bytes that some payload can meet, such as 4096");
    }
    long bound = Long.parseLong(digits) + (inclusive ? 0 : atMost ? -1 : 1);
    return number(atMost ? Condition.SIZE_AT_MOST : Condition.SIZE_AT_LEAST, bound);
  }

  private byte[] call(String word, String text) throws IOException {
    return switch (word) {
      case "cn" -> field(Fact.CN, text.getBytes(UTF_8));
      case "ou" -> field(Fact.OU, text.getBytes(UTF_8));
      case "subject" -> field(Fact.SUBJECT, distinguishedName(text));
      case "issuer" -> field(Fact.ISSUER, distinguishedName(text));
      case "san" -> {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(text);
        yield address != null
            ? field(Fact.ADDRESS, address)
            : field(Fact.NAME, text.getBytes(UTF_8));
      }
      case "key" -> key(text);
      default -> after(text);
    };
  }

  private byte[] distinguishedName(String text) throws IOException {
    List<byte[]> parts = new ArrayList<>();
    try {
      for (RDN rdn : X500Name.getInstance(new X500Principal(text).getEncoded()).getRDNs()) {
        for (AttributeTypeAndValue attribute : rdn.getTypesAndValues()) {
          byte[] type = attribute.getType().getEncoded();
          parts.add(Arrays.copyOfRange(type, 2, type.length));
          parts.add(((ASN1String) attribute.getValue()).getString().getBytes(UTF_8));
        }
      }
    } catch (IllegalArgumentException | ClassCastException e) {
      parts.clear();
    }
    if (parts.isEmpty()) {
      throw line.error("expected a distinguished name, such as \"CN=billing,O=Example\"");
    }
    return WireWriter.join(parts);
  }

  private byte[] key(String text) throws IOException {
    if (!text.matches("sha256:[0-9a-fA-F]{64}")) {
      throw line.error("expected sha256: and 64 hex digits, as 'securekeeper client list' prints");
    }
    return field(Fact.KEY, HexFormat.of().parseHex(text.substring("sha256:".length())));
  }

  private byte[] after(String text) throws IOException {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text);
      long seconds = Math.max(0, time.toEpochSecond() + Integer.signum(time.getNano()));
      times.add(seconds);
      return number(Condition.AFTER, seconds);
    } catch (DateTimeParseException e) {
      throw line.error("expected a time with its zone, such as \"2027-03-01T00:00:00Z\"");
    }
  }

  private static byte[] number(int tag, long value) {
    return field(tag, new WireWriter().u64(value).toBytes());
  }

  private static byte[] field(int tag, byte[] value) {
    return new WireWriter().field(tag, value).toBytes();
  }
}
