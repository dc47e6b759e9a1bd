package org.securekeeper.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.NetUtil;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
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
import org.securekeeper.host.Wire;

/**
 * Parses the condition of one line straight into the fields that enclaves/common/policy/policy.c reads.
 *
 * @param ofRequest whether it may ask about the request; a group only says who belongs to it
 */
record Conditions(Line line, Map<String, Integer> groups, List<Long> times, boolean ofRequest) {
  static final byte[] ANYONE = Policy.field(1, new byte[0]);

  private static final int ALL = 1;
  private static final int ANY = 2;
  private static final int GROUP = 3;
  private static final int SIZE_AT_MOST = 4;
  private static final int SIZE_AT_LEAST = 5;
  private static final int CHECKS_VERSION = 6;
  private static final int EPHEMERAL = 7;
  private static final int AFTER = 8;
  private static final int CN = 101;
  private static final int OU = 102;
  private static final int SUBJECT = 103;
  private static final int ISSUER = 104;
  private static final int NAME = 105;
  private static final int ADDRESS = 106;
  private static final int KEY = 107;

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
    return joined(ANY, 0);
  }

  /** "and" binds more tightly than "or". */
  private byte[] joined(int tag, int brackets) throws IOException {
    ByteArrayOutputStream parts = new ByteArrayOutputStream();
    int count = 0;
    do {
      parts.writeBytes(tag == ANY ? joined(ALL, brackets) : single(brackets));
      count++;
    } while (line.skipWord(tag == ANY ? "or" : "and"));
    return count == 1 ? parts.toByteArray() : Policy.field(tag, parts.toByteArray());
  }

  private byte[] single(int brackets) throws IOException {
    if (line.skip("(")) {
      if (brackets == BRACKETS_MAX) {
        throw line.error("brackets may nest 16 deep; name a part as a group");
      }
      byte[] inner = joined(ANY, brackets + 1);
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
      case "anyone" -> ANYONE;
      case "checksVersion" -> number(CHECKS_VERSION, 0);
      case "ephemeral" -> number(EPHEMERAL, 0);
      case "size" -> size();
      default -> {
        line.expect("(", "after " + word);
        byte[] call =
            word.equals("group")
                ? number(
                    GROUP, groups.getOrDefault(line.oneOf(groups.keySet(), "earlier group"), 0))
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
    return number(atMost ? SIZE_AT_MOST : SIZE_AT_LEAST, bound);
  }

  private byte[] call(String word, String text) throws IOException {
    return switch (word) {
      case "cn" -> Policy.field(CN, text.getBytes(UTF_8));
      case "ou" -> Policy.field(OU, text.getBytes(UTF_8));
      case "subject" -> Policy.field(SUBJECT, distinguishedName(text));
      case "issuer" -> Policy.field(ISSUER, distinguishedName(text));
      case "san" -> {
        byte[] address = NetUtil.createByteArrayFromIpAddressString(text);
        yield address != null
            ? Policy.field(ADDRESS, address)
            : Policy.field(NAME, text.getBytes(UTF_8));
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
    return Wire.join(parts);
  }

  private byte[] key(String text) throws IOException {
    if (!text.matches("sha256:[0-9a-fA-F]{64}")) {
      throw line.error("expected sha256: and 64 hex digits, as 'securekeeper client list' prints");
    }
    return Policy.field(KEY, HexFormat.of().parseHex(text.substring("sha256:".length())));
  }

  private byte[] after(String text) throws IOException {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text);
      long seconds = Math.max(0, time.toEpochSecond() + Integer.signum(time.getNano()));
      times.add(seconds);
      return number(AFTER, seconds);
    } catch (DateTimeParseException e) {
      throw line.error("expected a time with its zone, such as \"2027-03-01T00:00:00Z\"");
    }
  }

  private static byte[] number(int tag, long value) {
    return Policy.field(tag, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }
}
