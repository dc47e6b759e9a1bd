package org.securekeeper.owner.internal.charter;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.protocol.internal.failure.BadInputException;

/** The clauses of members, their threshold and their key services. */
public final class CouncilClauses {
  private CouncilClauses() {}

  public static Clauses with(Clauses clauses, Council council)
      throws BadInputException, GeneralSecurityException {
    Map<String, List<String>> members = new LinkedHashMap<>();
    for (Card card : council.checked().members()) {
      members.put(card.name(), List.of(card.fingerprint(), Clauses.encode(card.encoded())));
    }
    Map<String, List<String>> services = new LinkedHashMap<>();
    for (Council.Service service : council.services()) {
      Card card = service.card();
      services.put(
          card.name(),
          List.of(card.fingerprint(), Clauses.encode(card.encoded()), service.address()));
    }
    return clauses
        .with(Clause.THRESHOLD, List.of(String.valueOf(council.threshold())))
        .with(Clause.MEMBER, members)
        .with(Clause.SERVICE, services);
  }

  static Council in(Clauses clauses) throws IOException, GeneralSecurityException {
    List<Card> members = new ArrayList<>();
    for (List<String> lines : clauses.all(Clause.MEMBER).values()) {
      members.add(cardIn(lines));
    }
    List<Council.Service> services = new ArrayList<>();
    for (List<String> lines : clauses.all(Clause.SERVICE).values()) {
      services.add(new Council.Service(cardIn(lines), Address.parse(lines.get(2)).toString()));
    }
    return new Council(Integer.parseInt(clauses.lines(Clause.THRESHOLD).get(0)), members, services)
        .checked();
  }

  private static Card cardIn(List<String> lines) throws IOException, GeneralSecurityException {
    return Card.of(Pem.certificate(Clauses.decode(lines.get(1))), "One of its certificates");
  }
}
