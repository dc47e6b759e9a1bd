package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.charter.Grant;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.folder.PendingClient;
import org.securekeeper.owner.internal.meeting.Meeting;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.service.ServiceLink;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "client", description = "Issue and revoke the certificates of clients.")
final class ClientCommand {
  @Command(description = "Write a folder of credentials, by default with the subject CN=NAME.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "NAME", description = "By which to list and revoke it.") String name,
      @Option(names = "--out", required = true, paramLabel = "DIR") Path out,
      @Mixin IdentityOptions identity,
      @Option(
              names = "--days",
              defaultValue = "365",
              paramLabel = "N",
              description = "Default: 365.")
          int days)
      throws IOException, GeneralSecurityException {
    if (days < 1 || days > 9999) {
      throw new BadInputException("--days must be from 1 to 9999.");
    }
    ClientFolder.Order order = identity.order(name, Duration.ofDays(days));
    Meeting meeting;
    Grant grant;
    try (OwnerFolder owner = options.openCurrent()) {
      if (owner.joint().isEmpty()) {
        announce(
            ClientFolder.issue(owner, options.secrets(owner), order, out),
            order.identity(),
            owner.state(),
            out);
        Instant now = Instant.now().truncatedTo(ChronoUnit.MINUTES);
        System.out.printf(
            "By this machine's clock it is %s, so the certificate lasts until %s.%n",
            now, now.plus(Duration.ofDays(days)));
        return;
      }
      meeting = options.meeting(owner);
      grant = new PendingClient(out).grantFor(order);
      Motions.propose(
          meeting,
          grant.addedTo(meeting.store().chain().clauses()),
          "Then 'client fetch' writes the certificate to " + out + ".");
    }
    complete(meeting, grant, out);
  }

  @Command(
      description =
          "In a shared folder: finish the folder of a client that the members have approved.")
  void fetch(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "NAME") String name,
      @Option(
              names = "--out",
              required = true,
              paramLabel = "DIR",
              description = "As it was given to 'add'.")
          Path out)
      throws IOException, GeneralSecurityException {
    Meeting meeting = options.meeting();
    complete(meeting, new PendingClient(out).find(meeting.store().chain(), name), out);
  }

  private static void complete(Meeting meeting, Grant grant, Path out)
      throws IOException, GeneralSecurityException {
    OwnerState state = meeting.store().state();
    announce(
        new PendingClient(out).complete(certify(meeting, grant), state),
        grant.identity(),
        state,
        out);
    System.out.println("The certificate lasts until " + grant.until() + ".");
  }

  /** A key service spares the members from bringing their shares together. */
  private static ClientFolder.Issued certify(Meeting meeting, Grant grant)
      throws IOException, GeneralSecurityException {
    if (!meeting.hasQuorum()) {
      for (String address : meeting.council().serviceAddresses()) {
        try {
          return new ServiceLink(
                  Address.parse(address),
                  meeting.requirePresent().get(0),
                  meeting.store().governance())
              .certify(grant);
        } catch (RefusedException | UnreachableException e) {
          Warnings.print(String.valueOf(e.getMessage()));
        }
      }
    }
    return PendingClient.certify(grant, meeting.store().state(), meeting.secrets());
  }

  private static void announce(
      X509Certificate issued, Identity identity, OwnerState state, Path out) {
    Replicas replicas = state.replicas();
    boolean unsent =
        !state.charter().pki().issuerKeys().isEmpty()
            && replicas.byAddress().values().stream()
                .anyMatch(replica -> replica.generation() != replicas.generation());
    System.out.println(
        "Wrote "
            + out
            + ". The client can connect "
            + (unsent ? "after the next 'provision'." : "now."));
    System.out.println("Its subject is " + Terminal.printable(Certificates.name(issued)));
    identity
        .nameTexts()
        .forEach(san -> System.out.println("It is also " + Terminal.printable(san)));
  }

  @Command(description = "List the certificates that were issued or revoked here.")
  void list(@Mixin OwnerOptions options) throws IOException {
    try (OwnerFolder owner = options.open()) {
      for (Clients.Client client : owner.state().clients().all()) {
        Instant expires = Instant.ofEpochSecond(client.expires());
        String status =
            client.revoked() ? "revoked" : expires.isBefore(Instant.now()) ? "expired" : "valid";
        System.out.printf(
            "%-7s  until %s  sha256:%s  %s%n",
            status, expires, client.keyHash(), Terminal.printable(client.name()));
      }
    }
  }

  @Command(description = "Revoke every certificate of NAME, or the one in a file.")
  void revoke(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "NAME", arity = "0..1") @Nullable String name,
      @Option(names = "--cert", paramLabel = "PEM") @Nullable Path certificate)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      if (name != null && certificate == null) {
        options.decide(owner, owner.state().revoking(name));
      } else if (name == null && certificate != null) {
        options.decide(owner, owner.state().revoking(Pem.leaf(certificate)));
      } else {
        throw new BadInputException("Give either NAME or --cert.");
      }
      System.out.println(
          "Revoked. It takes effect, with a new payload key, at the next 'provision'.");
      Exposure.print(owner.state(), "let this client read");
      Motions.mentionRevocation(owner.state());
    }
  }
}
