package org.securekeeper.cli;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.members.Council;
import org.securekeeper.owner.internal.members.Keyholder;
import org.securekeeper.owner.internal.service.ServiceLink;
import org.securekeeper.owner.internal.service.ServiceStatus;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A member's orders to key services. One that fails does not keep the others from theirs. */
abstract class SealCommand implements Callable<Integer> {
  @Mixin OwnerOptions options;

  @Parameters(
      paramLabel = "HOST:PORT",
      split = ",",
      description = "By default, every key service in the charter.")
  List<String> addresses = new ArrayList<>();

  abstract ServiceStatus order(ServiceLink link, Meeting meeting)
      throws IOException, GeneralSecurityException;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Meeting meeting = options.meeting();
    if (meeting.council().services().isEmpty()) {
      throw new BadInputException("The charter has no key service. 'service add' proposes one.");
    }
    int code = 0;
    for (String address : addresses.isEmpty() ? meeting.council().serviceAddresses() : addresses) {
      try {
        for (Keyholder member : meeting.requirePresent()) {
          ServiceStatus status =
              order(
                  new ServiceLink(Address.parse(address), member, meeting.store().governance()),
                  meeting);
          System.out.println(
              Terminal.escaped(
                  status.name() + " at " + address + " is " + describe(status, meeting.council())));
        }
      } catch (RefusedException | UnreachableException e) {
        System.err.println("securekeeper: " + Terminal.escaped(String.valueOf(e.getMessage())));
        code = 1;
      }
    }
    return code;
  }

  static String describe(ServiceStatus status, Council council) {
    return status.sealed()
        ? "sealed. " + council.shortfall(status.given(), "given a share")
        : "unsealed, under charter " + status.charter() + ".";
  }

  @Command(
      name = "unseal",
      description =
          "Give your share to the key services, once each has proved that the charter has it.")
  static final class Unseal extends SealCommand {
    @Override
    ServiceStatus order(ServiceLink link, Meeting meeting)
        throws IOException, GeneralSecurityException {
      return link.unseal(meeting.releaseOf(link.member()));
    }
  }

  @Command(
      name = "seal",
      description = "Have the key services forget the secrets. One member is enough.")
  static final class Seal extends SealCommand {
    @Override
    ServiceStatus order(ServiceLink link, Meeting meeting)
        throws IOException, GeneralSecurityException {
      return link.seal();
    }
  }
}
