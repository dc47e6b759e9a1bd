package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.crypto.ClientCas;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.protocol.internal.failure.BadInputException;
import org.securekeeper.protocol.internal.files.SafeFiles;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "init", description = "Make the owner's folder, and approve this build's enclaves.")
final class InitCommand implements Callable<Integer> {
  @Mixin OwnerOptions owner;

  @Option(names = "--no-passphrase", description = "Leave the secrets unencrypted.")
  boolean noPassphrase;

  @Option(
      names = "--insecure-platform",
      description = "Give keys to VIRTUAL, simulated and debug enclaves, whose host can read them.")
  boolean insecurePlatform;

  @Option(
      names = "--client-ca",
      paramLabel = "FILE",
      description = "Trust these CAs, not a new one.")
  @Nullable Path clientCa;

  @Option(
      names = "--client-ca-key",
      paramLabel = "FILE",
      description = "The key of one of them, for 'client add'.")
  @Nullable Path clientCaKey;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    SafeFiles.requireEmpty(owner.folder);
    List<X509Certificate> cas =
        new ArrayList<>(clientCa == null ? List.of() : Pem.certificates(clientCa));
    for (X509Certificate ca : cas) {
      ClientCas.requireUsable(ca);
      if (ClientCas.mayCertifyHosts(ca)) {
        System.err.println(
            "warning: the CA %s can also certify hosts. A host with a certificate from it can connect as a client and read everything."
                .formatted(Terminal.printable(ca.getSubjectX500Principal().getName())));
      }
    }
    PrivateKey key = clientCaKey == null ? null : Pem.privateKey(clientCaKey);
    if (key != null) {
      Collections.swap(cas, 0, indexOfOwner(cas, key));
    }
    Set<String> measurements = ThisBuild.measurements();
    String passphrase = noPassphrase ? null : owner.newPassphrase();
    OwnerFolder.create(
        owner.folder,
        new OwnerFolder.Options(passphrase, insecurePlatform, measurements, cas, key));

    try (OwnerFolder made = owner.open()) {
      System.out.println(
          "Made " + owner.folder + ". Back it up: without it, the data cannot be read.");
      measurements.forEach(measurement -> System.out.println("Approved " + measurement));
      System.out.println("Add this line to the zoo.cfg of each replica:");
      System.out.println(
          "securekeeper.deployment=" + HexFormat.of().formatHex(made.state().deployment()));
    }
    return 0;
  }

  private int indexOfOwner(List<X509Certificate> cas, PrivateKey key) throws IOException {
    for (int i = 0; i < cas.size(); i++) {
      if (ClientCas.isKeyOf(cas.get(i), key)) {
        return i;
      }
    }
    throw new BadInputException(clientCaKey + " is not the key of a CA given with --client-ca.");
  }
}
