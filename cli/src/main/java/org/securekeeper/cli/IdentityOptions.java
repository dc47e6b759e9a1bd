package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.pki.Identity;
import org.securekeeper.owner.internal.pki.SigningRequest;
import org.securekeeper.protocol.internal.failure.BadInputException;
import picocli.CommandLine.Option;

/** Whom a new client's certificate names, and whose key it has. */
final class IdentityOptions {
  @Option(
      names = "--subject",
      paramLabel = "DN",
      description = "As an x509 ACL spells it, such as CN=kafka,OU=Data,O=Example.")
  @Nullable String subject;

  @Option(
      names = "--san",
      paramLabel = "KIND:VALUE",
      description = "An alternative name: DNS:, IP:, URI: or email:. Repeat it for more.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--csr",
      paramLabel = "FILE",
      description =
          "Certify the key of this request, under its subject and names unless others are given.")
  @Nullable Path csr;

  ClientFolder.Order order(String name, Duration lifetime) throws IOException {
    SigningRequest request = csr == null ? null : SigningRequest.read(csr);
    Identity identity = request == null ? Identity.of(name) : request.identity();
    identity = subject == null ? identity : identity.withSubject(subject);
    identity = names.isEmpty() ? identity : identity.withNames(names);
    if (identity.subject().getRDNs().length == 0 && identity.names().isEmpty()) {
      throw new BadInputException(csr + " names nobody. Give --subject or --san.");
    }
    return new ClientFolder.Order(name, identity, request == null ? null : request.key(), lifetime);
  }
}
