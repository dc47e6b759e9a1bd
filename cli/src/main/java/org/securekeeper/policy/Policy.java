package org.securekeeper.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.securekeeper.host.Fields;
import org.securekeeper.host.Wire;

/**
 * A parsed policy, and the table that the entry enclave gets.
 *
 * @param groups the encoded condition of each
 * @param times of its {@code after} conditions, in seconds since 1970
 */
public record Policy(List<byte[]> groups, List<Rule> rules, List<Long> times) {
  /**
   * {@code names} are those of its path, without a final two stars, which {@code andBelow} says.
   */
  public record Rule(
      int line, String text, List<String> names, boolean andBelow, int rights, byte[] condition) {}

  private static final int AND_BELOW = 1 << 8;

  /** The table travels in one provisioning message, and every entry enclave holds a copy. */
  static final int TABLE_MAX = 4 << 20;

  /** An error's message has its line and column. */
  public static Policy parse(String text) throws IOException {
    Policy policy = new Parser().parse(text);
    if (policy.table().length > TABLE_MAX) {
      throw new IOException(
          "The policy compiles to more than 4 MiB. Put conditions that repeat into groups.");
    }
    return policy;
  }

  /** When a verdict may next change by time alone; the highest value if never. */
  public long nextChange(Instant now) {
    return times.stream()
        .filter(time -> time > now.getEpochSecond())
        .reduce(Long.MAX_VALUE, Math::min);
  }

  private static final class Pattern {
    /** In the order that the enclave searches them in. */
    static final Comparator<byte[]> ORDER =
        Comparator.<byte[], Boolean>comparing(Pattern::isWild)
            .thenComparingInt(name -> name.length)
            .thenComparing(Arrays::compareUnsigned);

    final byte[] name;
    final Map<byte[], Pattern> children = new TreeMap<>(ORDER);
    final ByteArrayOutputStream rules = new ByteArrayOutputStream();

    Pattern(byte[] name) {
      this.name = name;
    }

    static boolean isWild(byte[] name) {
      return new String(name, UTF_8).contains("*");
    }
  }

  public byte[] table() {
    Pattern root = new Pattern(new byte[0]);
    for (Rule rule : rules) {
      Pattern at = root;
      for (String name : rule.names()) {
        at = at.children.computeIfAbsent(name.getBytes(UTF_8), Pattern::new);
      }
      at.rules.writeBytes(number(rule.line()));
      at.rules.writeBytes(
          field(rule.rights() | (rule.andBelow() ? AND_BELOW : 0), rule.condition()));
    }
    List<Pattern> levels = new ArrayList<>(List.of(root));
    for (int i = 0; i < levels.size(); i++) {
      levels.addAll(levels.get(i).children.values());
    }
    ByteArrayOutputStream table = new ByteArrayOutputStream();
    table.writeBytes(field(levels.size(), Wire.join(groups)));
    for (Pattern at : levels) {
      int wild = (int) at.children.keySet().stream().filter(Pattern::isWild).count();
      table.writeBytes(Wire.join(List.of(at.name)));
      table.writeBytes(number(at.children.size() - wild));
      table.writeBytes(field(wild, at.rules.toByteArray()));
    }
    return table.toByteArray();
  }

  private static byte[] number(int value) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
  }

  static byte[] field(int tag, byte[] value) {
    return new Fields().addOptional(tag, value).toBytes();
  }
}
