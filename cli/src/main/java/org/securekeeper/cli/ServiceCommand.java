package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Card;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "service", description = "Say which key services members may give their shares to.")
final class ServiceCommand {
  @Command(
      name = "new",
      description = "Make the keys by which a key service proves itself, on its own machine.")
  void create(@Mixin KeyholderOptions options) throws IOException, GeneralSecurityException {
    options.create(Keyholder.Role.SERVICE);
  }

  @Command(description = "Propose a key service, or a new key or address for the one of that name.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "SERVICE.pem") Path file,
      @Parameters(paramLabel = "HOST:PORT", description = "Where members reach it.") String address)
      throws IOException, GeneralSecurityException {
    var added = new Council.Service(Card.read(file), Address.parse(address).toString());
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      List<Council.Service> next = without(added.card().name(), meeting.council());
      next.add(added);
      Motions.propose(meeting, meeting.council().withServices(next));
    }
  }

  @Command(description = "Propose that a key service goes. It then seals itself.")
  void remove(@Mixin OwnerOptions options, @Parameters(paramLabel = "NAME") String name)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Meeting meeting = options.meeting(owner);
      List<Council.Service> next = without(name, meeting.council());
      if (next.equals(meeting.council().services())) {
        throw new BadInputException(
            "The charter has no key service " + name + ". 'charter show' lists them.");
      }
      Motions.propose(meeting, meeting.council().withServices(next));
    }
  }

  private static List<Council.Service> without(String name, Council council) {
    List<Council.Service> rest = new ArrayList<>(council.services());
    rest.removeIf(one -> one.card().name().equals(name));
    return rest;
  }
}
