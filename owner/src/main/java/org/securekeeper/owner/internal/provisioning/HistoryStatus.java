package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.history.internal.witness.WitnessStatus;
import org.securekeeper.protocol.internal.messages.HistoryReport;

/**
 * What a replica of a verified deployment says of its history, beside what the witnesses say
 * themselves. Its components are members of {@code status --json}.
 *
 * @param size how many entries its ledger has
 * @param anchored how many of those it says that a majority of the witnesses have
 * @param zxid of the last entry, in hex
 */
public record HistoryStatus(
    int era,
    long term,
    long size,
    long anchored,
    String zxid,
    long floor,
    List<Witness> witnesses) {
  /**
   * What one witness says. What is not known is empty or zero.
   *
   * @param root of the Merkle tree over its history, in hex
   * @param problem why it anchors nothing
   */
  public record Witness(
      String witness,
      boolean alive,
      int era,
      long term,
      long size,
      String zxid,
      long floor,
      String root,
      String problem) {
    /** It needs no key. {@code term} is the one that the witness should be in. */
    public static Witness ask(String address, long term) {
      try (WitnessLink link = new WitnessLink(address)) {
        WitnessStatus status = link.status();
        Checkpoint has = status.checkpoint();
        String problem = status.problem(term);
        if (problem.isEmpty() && status.demanded() > has.floor()) {
          problem = "it demands floor " + status.demanded();
        }
        String root = HexFormat.of().formatHex(status.root());
        return new Witness(
            address,
            true,
            status.era(),
            status.term(),
            has.size(),
            hex(has.zxid()),
            has.floor(),
            root,
            problem);
      } catch (IOException e) {
        return new Witness(address, false, 0, 0, 0, "", 0, "", String.valueOf(e.getMessage()));
      }
    }
  }

  static HistoryStatus of(int era, long term, HistoryReport report, List<Witness> witnesses) {
    return new HistoryStatus(
        era, term, report.size(), report.anchored(), hex(report.zxid()), report.floor(), witnesses);
  }

  private static String hex(long zxid) {
    return "0x" + Long.toHexString(zxid);
  }
}
