package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.state.Anchors;
import org.securekeeper.owner.internal.state.Issuers;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.Sha256;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "client-ca", description = "Say which CAs may certify clients.")
final class ClientCaCommand {
  @Command(description = "Trust the CAs in a file too, or a new one.")
  void add(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "FILE", arity = "0..1") @Nullable Path file,
      @Option(
              names = "--key",
              paramLabel = "FILE",
              description = "The key of one of them, which 'client add' then uses.")
          @Nullable Path keyFile,
      @Option(names = "--new", description = "Make a CA, which 'client add' then uses.")
          boolean make)
      throws IOException, GeneralSecurityException {
    if (make ? file != null || keyFile != null : file == null) {
      throw new BadInputException("Give either FILE or --new.");
    }
    TrustFile added = make ? made() : TrustFile.read(file, keyFile);
    try (OwnerFolder owner = options.openCurrent()) {
      OwnerState next = new Anchors(owner.state()).adding(added.cas());
      PrivateKey key = added.key();
      options.decide(
          owner, key == null ? next : new Issuers(next, options.secrets(owner)).preferring(key));
      print(new Anchors(next), added.cas());
    }
    System.out.println("Added. It takes effect at the next 'provision'.");
  }

  private static TrustFile made() throws IOException, GeneralSecurityException {
    Authority ca = Authority.create(Authority.Kind.CLIENT, Crypto.random(Integer.BYTES));
    return new TrustFile(List.of(ca.certificate()), ca.key());
  }

  @Command(description = "List the client CAs.")
  void list(
      @Mixin OwnerOptions options,
      @Option(names = "--pem", description = "Print their certificates.") boolean pem)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Anchors anchors = new Anchors(owner.state());
      if (pem) {
        owner
            .state()
            .charter()
            .clientCas()
            .forEach(ca -> System.out.writeBytes(Pem.encode("CERTIFICATE", ca)));
      } else {
        print(anchors, anchors.all());
      }
    }
  }

  private static void print(Anchors anchors, List<X509Certificate> cas)
      throws IOException, GeneralSecurityException {
    Instant now = Instant.now();
    for (X509Certificate ca : cas) {
      Instant expiry = Certificates.expiry(ca);
      String dates =
          Certificates.isValidAt(ca, now) ? "valid" : expiry.isBefore(now) ? "expired" : "future";
      System.out.printf(
          "%-7s  until %s  sha256:%s  %s%s%n",
          anchors.isRevoked(ca) ? "revoked" : dates,
          expiry,
          Sha256.hex(ca.getEncoded()),
          Terminal.printable(Certificates.name(ca)),
          Certificates.isCa(ca) ? "" : " (one client)");
    }
  }

  @Command(description = "Stop trusting a CA, and close the connections that need it.")
  void remove(
      @Mixin OwnerOptions options,
      @Parameters(
              paramLabel = "HASH",
              arity = "0..1",
              description = "As 'list' prints it, or its first 8 digits or more.")
          @Nullable String hash,
      @Option(names = "--cert", paramLabel = "FILE", description = "The CAs in this file.")
          @Nullable Path file)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      Anchors anchors = new Anchors(owner.state());
      List<X509Certificate> cas;
      if (hash != null && file == null) {
        cas = withHash(anchors, hash);
      } else if (hash == null && file != null) {
        cas = Pem.certificates(file);
      } else {
        throw new BadInputException("Give either HASH or --cert.");
      }
      options.decide(owner, anchors.removing(cas, Instant.now()));
      conclude("Removed", owner.state());
      warnOfOtherWays(new Anchors(owner.state()), cas);
    }
  }

  private static List<X509Certificate> withHash(Anchors anchors, String typed)
      throws IOException, GeneralSecurityException {
    String hash = typed.strip().toLowerCase(Locale.ROOT).replaceAll("^sha256:|:", "");
    List<X509Certificate> found = new ArrayList<>();
    for (X509Certificate ca : anchors.all()) {
      if (hash.length() >= 8
          && Sha256.hex(ca.getEncoded()).startsWith(hash)
          && !found.contains(ca)) {
        found.add(ca);
      }
    }
    if (found.size() != 1) {
      throw new BadInputException(
          typed + " is not the hash of one client CA. 'client-ca list' prints them.");
    }
    return found;
  }

  private static void warnOfOtherWays(Anchors rest, List<X509Certificate> removed)
      throws IOException, GeneralSecurityException {
    for (X509Certificate kept : rest.usable(Instant.now())) {
      for (X509Certificate ca : removed) {
        if (kept.getPublicKey().equals(ca.getPublicKey()) || Certificates.hasCertified(kept, ca)) {
          Warnings.print(
              "clients of %s can still connect through %s. To shut them out, run 'client-ca revoke'."
                  .formatted(Certificates.name(ca), Certificates.name(kept)));
        }
      }
    }
  }

  @Command(description = "Revoke an intermediate CA, and so every client below it, for good.")
  void revoke(
      @Mixin OwnerOptions options,
      @Parameters(paramLabel = "FILE", description = "Its certificate alone.") Path file)
      throws IOException, GeneralSecurityException {
    List<X509Certificate> found = Pem.certificates(file);
    if (found.size() != 1) {
      throw new BadInputException(
          "%s holds %d certificates. Give a file with only the one to revoke."
              .formatted(file, found.size()));
    }
    try (OwnerFolder owner = options.open()) {
      options.decide(owner, new Anchors(owner.state()).revoking(found.get(0), Instant.now()));
      conclude("Revoked " + Terminal.printable(Certificates.name(found.get(0))), owner.state());
      Motions.mentionRevocation(owner.state());
    }
  }

  private static void conclude(String done, OwnerState state) {
    System.out.println(
        done + ". It takes effect, with a new payload key, at the next 'provision'.");
    Exposure.print(state, "let this CA's clients read");
  }
}
