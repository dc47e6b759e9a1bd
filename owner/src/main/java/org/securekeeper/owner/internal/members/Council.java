package org.securekeeper.owner.internal.members;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.securekeeper.protocol.internal.failure.BadInputException;

/**
 * Who decides, and where their shares may meet.
 *
 * @param threshold how many members it takes to open the secrets, or to change the charter
 */
public record Council(int threshold, List<Card> members, List<Service> services) {
  public static final int MEMBERS_MAX = 32;

  /** A key service, and the HOST:PORT at which members reach it. */
  public record Service(Card card, String address) {}

  public Council {
    members = List.copyOf(members);
    services = List.copyOf(services);
  }

  /** Refuses one in which somebody counts twice, or which could never decide. */
  public Council checked() throws BadInputException, GeneralSecurityException {
    if (members.isEmpty() || members.size() > MEMBERS_MAX) {
      throw new BadInputException(
          "A folder has 1 to %d members, not %d.".formatted(MEMBERS_MAX, members.size()));
    }
    if (threshold < 1 || threshold > members.size()) {
      throw new BadInputException(
          "The threshold must be from 1 to the number of members, which is %d. Give another with --threshold."
              .formatted(members.size()));
    }
    Map<Object, Card> taken = new HashMap<>();
    for (Card card :
        Stream.concat(members.stream(), services.stream().map(Service::card)).toList()) {
      for (Object part :
          List.of(
              card.name().toLowerCase(Locale.ROOT), card.key(), ByteBuffer.wrap(card.mailbox()))) {
        Card other = taken.put(part, card);
        if (other != null) {
          throw new BadInputException(
              part instanceof String
                  ? card + " is named twice. Each member and key service needs a name of its own."
                  : other + " and " + card + " have the same key.");
        }
      }
    }
    if (services.stream().map(Service::address).distinct().count() < services.size()) {
      throw new BadInputException("Each key service needs an address of its own.");
    }
    return this;
  }

  public Optional<Card> member(String name) {
    return members.stream().filter(one -> one.name().equals(name)).findFirst();
  }

  public List<String> names() {
    return members.stream().map(Card::name).toList();
  }

  public List<String> serviceAddresses() {
    return services.stream().map(Service::address).toList();
  }

  public Council withMembers(int nextThreshold, List<Card> next) {
    return new Council(nextThreshold, next, services);
  }

  public Council withServices(List<Service> next) {
    return new Council(threshold, members, next);
  }

  /** Says who has {@code done} their part, and how many more it takes. */
  public String shortfall(Collection<String> those, String done) {
    int missing = threshold - those.size();
    return "It takes %s. %s %s%s."
        .formatted(
            this,
            those.isEmpty()
                ? "Nobody has"
                : String.join(", ", those) + (those.size() == 1 ? " has" : " have"),
            done,
            missing <= 0 ? "" : ", and " + missing + (missing == 1 ? " is" : " are") + " missing");
  }

  /** Such as "2 of alice, bob, carol". */
  @Override
  public String toString() {
    return threshold + " of " + String.join(", ", names());
  }
}
