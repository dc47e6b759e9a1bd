package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.failure.BadInputException;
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
    try (OwnerFolder owner = options.openCurrent()) {
      X509Certificate issued =
          ClientFolder.issue(owner, owner.secrets(options::passphrase), order, out);
      Replicas replicas = owner.state().replicas();
      boolean unsent =
          !owner.state().charter().pki().issuerKeys().isEmpty()
              && replicas.byAddress().values().stream()
                  .anyMatch(replica -> replica.generation() != replicas.generation());
      System.out.println(
          "Wrote "
              + out
              + ". The client can connect "
              + (unsent ? "after the next 'provision'." : "now."));
      System.out.println("Its subject is " + Terminal.printable(Certificates.name(issued)));
      order
          .identity()
          .nameTexts()
          .forEach(san -> System.out.println("It is also " + Terminal.printable(san)));
    }
    Instant now = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    System.out.printf(
        "By this machine's clock it is %s, so the certificate lasts until %s.%n",
        now, now.plus(Duration.ofDays(days)));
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
        owner.save(owner.state().revoking(name));
      } else if (name == null && certificate != null) {
        owner.save(owner.state().revoking(Pem.leaf(certificate)));
      } else {
        throw new BadInputException("Give either NAME or --cert.");
      }
      System.out.println(
          "Revoked. It takes effect, with a new payload key, at the next 'provision'.");
      Exposure.print(owner.state(), "let this client read");
    }
  }
}
