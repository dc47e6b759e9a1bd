package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.GeneralName;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * The members' leave to certify a client's key. The certificate is made only once a charter has
 * this, since it would let the client in whatever the charter says.
 *
 * @param key its SubjectPublicKeyInfo
 */
public record Grant(String name, Identity identity, byte[] key, Instant until) {
  private static final Pattern SUBJECT =
      Pattern.compile("(?s)(.*) sha256:([0-9a-f]{64}) until (\\S+)");

  /** The one line of a client whose certificate is from before the folder was shared. */
  private static final String CERTIFIED = "certified";

  public Grant {
    until = until.truncatedTo(ChronoUnit.SECONDS);
  }

  public Clients.Client client() {
    return new Clients.Client(name, Sha256.hex(key), until.getEpochSecond(), false);
  }

  /** Names it among the charter's clients. */
  public String id() {
    return subjectOf(client());
  }

  public Clauses addedTo(Clauses clauses) throws IOException {
    return clauses.with(Clause.CLIENT, id(), lines());
  }

  private List<String> lines() throws IOException {
    List<String> lines =
        new ArrayList<>(
            List.of(Clauses.encode(key), Clauses.encode(identity.subject().getEncoded())));
    for (GeneralName one : identity.names()) {
      lines.add(Clauses.encode(one.getEncoded()));
    }
    return lines;
  }

  /** The oldest first. */
  public static List<Grant> allIn(Clauses clauses) throws IOException {
    List<Grant> all = new ArrayList<>();
    for (var clause : clauses.all(Clause.CLIENT).entrySet()) {
      of(clause.getKey(), clause.getValue()).ifPresent(all::add);
    }
    return all;
  }

  /** Empty if that client has been certified without one. */
  static Optional<Grant> of(String subject, List<String> lines) throws IOException {
    Clients.Client client = clientOf(subject);
    if (lines.equals(List.of(CERTIFIED))) {
      return Optional.empty();
    }
    var identity =
        new Identity(
            X500Name.getInstance(Clauses.decode(lines.get(1))),
            lines.stream().skip(2).map(Clauses::decode).map(GeneralName::getInstance).toList());
    Grant grant =
        new Grant(
            client.name(),
            identity,
            Clauses.decode(lines.get(0)),
            Instant.ofEpochSecond(client.expires()));
    if (!grant.id().equals(subject)) {
      throw new BadInputException("a client's key has not the hash that its clause names");
    }
    return Optional.of(grant);
  }

  static Clauses certified(Clauses clauses, Clients clients) {
    Map<String, List<String>> all = new LinkedHashMap<>();
    clients.all().stream()
        .filter(one -> !one.revoked())
        .forEach(one -> all.put(subjectOf(one), List.of(CERTIFIED)));
    return clauses.with(Clause.CLIENT, all);
  }

  static Clients clientsIn(Clauses clauses) throws BadInputException {
    List<Clients.Client> all = new ArrayList<>();
    for (String subject : clauses.all(Clause.CLIENT).keySet()) {
      all.add(clientOf(subject));
    }
    return new Clients(all);
  }

  private static String subjectOf(Clients.Client client) {
    return "%s sha256:%s until %s"
        .formatted(client.name(), client.keyHash(), Instant.ofEpochSecond(client.expires()));
  }

  private static Clients.Client clientOf(String subject) throws BadInputException {
    Matcher parts = SUBJECT.matcher(subject);
    if (!parts.matches()) {
      throw new BadInputException("a client's clause lacks its key's hash or its end");
    }
    return new Clients.Client(
        parts.group(1), parts.group(2), Instant.parse(parts.group(3)).getEpochSecond(), false);
  }
}
