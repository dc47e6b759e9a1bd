package org.securekeeper.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.MarkBits;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * A parsed policy, and the table that the entry enclave gets.
 *
 * @param groups the encoded condition of each
 * @param times of its {@code after} conditions, in seconds since 1970
 * @param marks its {@code keep} and {@code log} lines, each as a rule without a condition
 */
public record Policy(List<byte[]> groups, List<Rule> rules, List<Long> times, List<Rule> marks) {
  /**
   * One line that allows something. {@code names} are those of its path, without a final two stars,
   * which {@code andBelow} says.
   */
  public record Rule(
      int line, String text, List<String> names, boolean andBelow, int rights, byte[] condition) {}

  /** The table travels in one provisioning message, and every entry enclave holds a copy. */
  static final int TABLE_MAX = 4 << 20;

  /** A receipt has the hash of a value, so fetching one is logged wherever anything is. */
  private static final Rule RECEIPTS =
      new Rule(
          1,
          "",
          List.of("zookeeper", "securekeeper", "receipts", "*"),
          false,
          MarkBits.LOG,
          new byte[0]);

  /** One without marks. */
  public Policy(List<byte[]> groups, List<Rule> rules, List<Long> times) {
    this(groups, rules, times, List.of());
  }

  /** An error's message has its line and column. */
  public static Policy parse(String text) throws IOException {
    Parser<Rule> parser = new Parser<>(Rule::new);
    parser.parse(text);
    Policy policy = new Policy(parser.groupConditions, parser.rules, parser.times, parser.marks);
    if (policy.table().length + policy.markTable().length > TABLE_MAX) {
      throw new BadInputException(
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
    final WireWriter rules = new WireWriter();

    Pattern(byte[] name) {
      this.name = name;
    }

    static boolean isWild(byte[] name) {
      return new String(name, UTF_8).contains("*");
    }
  }

  /** Refuses a policy that keeps or logs anything, unless the deployment is {@code verified}. */
  public void requireNoMarksUnless(boolean verified) throws BadInputException {
    if (!verified && !marks.isEmpty()) {
      throw new BadInputException(
          ("Line %d of the policy needs a verified deployment: without witnesses, a host could skip"
                  + " the log and invent versions. Remove the keep and log lines, or see docs/verified.md.")
              .formatted(marks.get(0).line()));
    }
  }

  /** The marks as the enclave reads them, which is as a second policy. */
  public byte[] markTable() {
    boolean logs = marks.stream().anyMatch(mark -> mark.rights() == MarkBits.LOG);
    List<Rule> all = logs ? Stream.concat(marks.stream(), Stream.of(RECEIPTS)).toList() : marks;
    return new Policy(List.of(), all, List.of()).table();
  }

  /** The policy as the enclave reads it. docs/stored-format.md has the layout. */
  public byte[] table() {
    Pattern root = new Pattern(new byte[0]);
    for (Rule rule : rules) {
      Pattern at = root;
      for (String name : rule.names()) {
        at = at.children.computeIfAbsent(name.getBytes(UTF_8), Pattern::new);
      }
      int rights = rule.rights() | (rule.andBelow() ? Format.RULE_AND_BELOW : 0);
      at.rules.u32(rule.line()).field(rights, rule.condition());
    }
    List<Pattern> levels = new ArrayList<>(List.of(root));
    for (int i = 0; i < levels.size(); i++) {
      levels.addAll(levels.get(i).children.values());
    }
    WireWriter table = new WireWriter().u32(levels.size()).sized(WireWriter.join(groups));
    for (Pattern at : levels) {
      int wild = (int) at.children.keySet().stream().filter(Pattern::isWild).count();
      table.sized(at.name).u32(at.children.size() - wild).u32(wild).sized(at.rules.toBytes());
    }
    return table.toBytes();
  }
}
