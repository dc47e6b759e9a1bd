package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.state.Setting;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Says in words what a proposal changes. Certificates are read from their bytes, not from any
 * label.
 */
public final class Explanation {
  private Explanation() {}

  /** A line for each thing that goes, after "- ", and for each that comes, after "+ ". */
  public static List<String> of(Proposal proposal) throws IOException, GeneralSecurityException {
    return of(proposal.changes(), "Proposal " + proposal.id());
  }

  /** A line for each thing that a charter has. */
  public static List<String> of(Clauses charter) throws IOException, GeneralSecurityException {
    return of(Clauses.NONE.differencesTo(charter), "The charter").stream()
        .map(line -> line.substring(2))
        .toList();
  }

  private static List<String> of(List<Clauses.Difference> changes, String what)
      throws IOException, GeneralSecurityException {
    List<String> lines = new ArrayList<>();
    try {
      for (Clauses.Difference change : changes) {
        Clause kind = Clause.of(change.clause());
        if (kind == Clause.POLICY) {
          lines.addAll(ofPolicy(change.was(), change.becomes()));
        } else if (kind != Clause.OWNERS && kind != Clause.HISTORY) {
          add(lines, "- ", change.clause(), change.was());
          add(lines, "+ ", change.clause(), change.becomes());
        }
      }
    } catch (RuntimeException e) { // as parsers of names throw at bytes that were written by hand
      throw new BadInputException(what + " is not sound: a clause is malformed.", e);
    }
    return lines;
  }

  private static void add(List<String> told, String sign, String clause, List<String> lines)
      throws IOException, GeneralSecurityException {
    if (!lines.isEmpty()) {
      Clause kind = Clause.of(clause);
      told.add(sign + clause + ": " + meaning(kind, kind.subjectOf(clause), lines));
    }
  }

  static String meaning(Clause kind, String subject, List<String> lines)
      throws IOException, GeneralSecurityException {
    List<String> rest = lines.subList(1, lines.size());
    return switch (kind) {
      case MEMBER -> lines.get(0);
      case SERVICE -> lines.get(0) + " at " + lines.get(2);
      case SETTING -> {
        String masked = Setting.named(subject).masked(lines.get(0));
        yield masked.equals(lines.get(0))
            ? masked
            : masked + ", with a password that only whoever set it can vouch for";
      }
      case CLIENT_CA -> Certificates.name(Pem.certificate(Clauses.decode(lines.get(0))));
      case SERVER_CA_CHAIN -> certificates(lines);
      case SERVER_CA -> certificates(lines.subList(0, 1));
      case CLIENT_CA_KEY -> "a CA's key, encrypted";
      case CRL ->
          lines.get(0) + (rest.isEmpty() ? "" : ", also if signed by " + certificates(rest));
      case CLIENT -> {
        Optional<Grant> grant = Grant.of(subject, lines);
        yield grant.isEmpty() ? lines.get(0) : whom(grant.get().identity());
      }
      case REPLICA -> lines.get(0) + (rest.isEmpty() ? "" : ", also as " + String.join(", ", rest));
      case KEY_SETS -> "set %d, from key %s".formatted(lines.size(), lines.get(lines.size() - 1));
      default -> String.join("; ", lines);
    };
  }

  private static String whom(Identity identity) throws IOException {
    String subject = new X500Principal(identity.subject().getEncoded()).getName();
    return Stream.concat(Stream.of(subject), identity.nameTexts().stream())
        .collect(Collectors.joining(", also "));
  }

  private static String certificates(List<String> lines) throws GeneralSecurityException {
    List<String> names = new ArrayList<>();
    for (String line : lines) {
      X509Certificate one = Pem.certificate(Clauses.decode(line));
      names.add(
          "%s (sha256:%s, until %s)"
              .formatted(
                  Certificates.name(one), Sha256.hex(one.getEncoded()), Certificates.expiry(one)));
    }
    return String.join("; ", names);
  }

  /** All from the first line that differs to the last, so that a change of order shows too. */
  private static List<String> ofPolicy(List<String> was, List<String> becomes) {
    int common = Math.min(was.size(), becomes.size());
    int head = 0;
    while (head < common && was.get(head).equals(becomes.get(head))) {
      head++;
    }
    int tail = 0;
    while (head + tail < common
        && was.get(was.size() - 1 - tail).equals(becomes.get(becomes.size() - 1 - tail))) {
      tail++;
    }
    List<String> lines = new ArrayList<>();
    if (becomes.isEmpty()) {
      lines.add("- policy: ACLs alone decide from now on");
    }
    addLines(lines, "- ", was, head, was.size() - tail);
    addLines(lines, "+ ", becomes, head, becomes.size() - tail);
    return lines;
  }

  private static void addLines(
      List<String> told, String sign, List<String> text, int from, int to) {
    for (int i = from; i < to; i++) {
      if (i == 0 || i < text.size() - 1 || !text.get(i).isEmpty()) { // not the end of the last line
        told.add("%spolicy, line %d: %s".formatted(sign, i + 1, text.get(i).stripTrailing()));
      }
    }
  }
}
