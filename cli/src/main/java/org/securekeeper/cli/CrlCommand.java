package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.CrlSource;
import org.securekeeper.owner.internal.pki.Download;
import org.securekeeper.owner.internal.pki.Listing;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.ClientPki;
import org.securekeeper.owner.internal.state.OwnerState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "crl", description = "Follow the revocation lists of the clients' CAs.")
final class CrlCommand {
  @Command(description = "Read the CRLs in a file or at a URL, now and at each 'provision'.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "FILE_OR_URL") String typed,
      @Option(
              names = "--issuer",
              paramLabel = "FILE",
              description = "The intermediate CAs that sign them, unless client CAs do.")
          @Nullable Path issuerFile)
      throws IOException, GeneralSecurityException {
    String location = Download.location(typed);
    try (OwnerFolder owner = options.open()) {
      OwnerState state = owner.state();
      ClientPki pki = state.charter().pki();
      CrlSource known =
          pki.crls().stream()
              .filter(source -> source.location().equals(location))
              .findAny()
              .orElse(new CrlSource(location, List.of(), List.of()));
      List<byte[]> issuers =
          issuerFile == null ? known.issuers() : Certificates.encode(Pem.certificates(issuerFile));
      CrlSource read =
          new CrlSource(location, issuers, known.listings()).refreshed(new Anchors(state).all());
      options.decide(owner, state.withPki(pki.with(read)));
      print(read);
      System.out.println("It takes effect at the next 'provision'.");
      if (owner.state().keys().newestKey() > state.keys().newestKey()) {
        Exposure.print(owner.state(), "let these clients read");
      }
    }
  }

  @Command(description = "List the CRLs, as they were last read.")
  void list(@Mixin OwnerOptions options) throws IOException {
    try (OwnerFolder owner = options.open()) {
      owner.state().charter().pki().crls().forEach(CrlCommand::print);
    }
  }

  private static void print(CrlSource source) {
    System.out.println(Terminal.printable(source.location()));
    for (Listing listing : source.listings()) {
      System.out.printf(
          "  %,d revoked as of %s by %s%n",
          listing.revoked().size(),
          Instant.ofEpochSecond(listing.issued()),
          Terminal.printable(listing.issuer()));
    }
    source.overdue(Instant.now()).forEach(Warnings::print);
  }

  @Command(description = "Stop following a file or URL, and forget what it revoked.")
  void remove(@Mixin OwnerOptions options, @Parameters(paramLabel = "FILE_OR_URL") String typed)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      OwnerState state = owner.state();
      options.decide(owner, state.withPki(state.charter().pki().without(Download.location(typed))));
    }
    System.out.println(
        "Removed. The clients that only it revoked can connect after the next 'provision'.");
  }
}
