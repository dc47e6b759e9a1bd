package org.securekeeper.history.internal.tenants;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.Spelling;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;

/**
 * What one replica tells the provider of a tenant.
 *
 * @param number of its mount
 * @param used on this replica; 0 for the rate
 * @param problem why this replica does not serve it; empty if it does
 */
public record TenantReport(
    int number, Terms terms, Amounts used, boolean verified, String problem) {
  public static byte[] encode(List<TenantReport> all) {
    return WireWriter.join(all.stream().map(TenantReport::encode).toList());
  }

  private byte[] encode() {
    return new WireWriter()
        .u32(number)
        .sized(terms.encode())
        .sized(used.encode())
        .u32(verified ? 1 : 0)
        .sized(problem.getBytes(UTF_8))
        .toBytes();
  }

  public static List<TenantReport> decode(byte[] joined) throws MalformedMessageException {
    List<TenantReport> all = new ArrayList<>();
    for (WireReader each = new WireReader(joined); each.hasMore(); ) {
      WireReader in = new WireReader(each.sized());
      all.add(
          new TenantReport(
              in.u32(),
              Terms.decode(in.sized()),
              Amounts.decode(in.sized()),
              in.u32() != 0,
              new String(in.sized(), UTF_8)));
    }
    return all;
  }

  public static BadInputException unknown(String name, List<String> known) {
    return new BadInputException(
        "There is no tenant %s. %s"
            .formatted(
                name,
                known.isEmpty()
                    ? "This ensemble has none."
                    : "The closest name is " + Spelling.closest(name, known) + "."));
  }
}
