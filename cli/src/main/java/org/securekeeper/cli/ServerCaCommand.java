package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Authority;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.pki.Certificates;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.pki.ServerChain;
import org.securekeeper.owner.internal.state.CompanyRoot;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "server-ca",
    description = "Make the server CA an intermediate under your own root.")
final class ServerCaCommand {
  @Command(description = "Write a CSR for the server CA.")
  void request(
      @Mixin OwnerOptions options,
      @Option(names = "--out", required = true, paramLabel = "FILE") Path out,
      @Option(
              names = "--subject",
              paramLabel = "DN",
              description = "Another name than it has. 'import' then needs --rename.")
          @Nullable String subject)
      throws IOException, GeneralSecurityException {
    if (Files.exists(out)) {
      throw new BadInputException(out + " exists. Name a new file.");
    }
    try (OwnerFolder owner = options.open()) {
      Authority ca = new CompanyRoot(owner.state(), options.secrets(owner)).serverCa();
      Identity own = new Identity(ca.subject(), List.of());
      byte[] request = ca.request((subject == null ? own : own.withSubject(subject)).subject());
      SafeFiles.write(out, Pem.encode("CERTIFICATE REQUEST", request));
    }
    System.out.println(
        "Wrote "
            + out
            + ". Have it signed as a CA, then run 'server-ca import' with the result and its issuers.");
  }

  @Command(name = "import", description = "Have the replicas serve the signed certificate's chain.")
  void adopt(
      @Mixin OwnerOptions options,
      @Parameters(
              paramLabel = "FILE",
              arity = "1..*",
              description = "The signed certificate, and the CAs above it.")
          List<Path> files,
      @Option(
              names = "--rename",
              description =
                  "Take it even if it has another name or key identifier. Clients that trust server-ca.pem then need a new copy.")
          boolean rename)
      throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.openCurrent()) {
      OwnerState before = owner.state();
      CompanyRoot root = new CompanyRoot(before, options.secrets(owner));
      ServerChain chain = ServerChain.read(files, root.serverCa().certificate().getPublicKey());
      OwnerState next = root.adopting(chain, rename, Instant.now());
      options.decide(owner, next);
      Path own = owner.publish(next.serverCa());
      System.out.printf(
          "After the next 'provision', and until %s, clients can trust %s.%n",
          chain.expiry(), Terminal.printable(Certificates.name(chain.top())));
      if (!Arrays.equals(next.serverCa().certificate(), before.serverCa().certificate())) {
        System.out.println("Clients that trust " + own + " need a new copy of it.");
      }
      Warnings.print(
          "a client that trusts that root also trusts whoever else gets a certificate under it for a replica's name, as its host may. One that trusts only %s, or that attests, talks to enclaves alone."
              .formatted(own));
    }
  }

  @Command(description = "Stop serving the chain. Clients must then trust server-ca.pem.")
  void remove(@Mixin OwnerOptions options) throws IOException, GeneralSecurityException {
    try (OwnerFolder owner = options.open()) {
      OwnerState state = owner.state();
      if (state.serverCa().chain().isEmpty()) {
        throw new BadInputException("The server CA has no chain.");
      }
      options.decide(owner, state.withServerCa(state.serverCa().withChain(List.of())));
    }
    System.out.println("Removed. It takes effect at the next 'provision'.");
  }
}
