package org.securekeeper.bench;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.bench.Target.Entrance;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.folder.ClientFolder;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provider.Provider;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.messages.ProviderMessages;

/** Acts as the provider of a shared replica, and as the owner of each of its tenants. */
record Tenancy(Target target) {
  static final int IDLE_SECONDS = 5;

  /** Admits and provisions the deployment of {@code lab}. */
  Entrance admit(String name, Lab lab) throws IOException, InterruptedException {
    Entrance entrance = admit(name, lab.deployment, lab.client());
    lab.provision(addressOf(entrance));
    return entrance;
  }

  /** The same for a new deployment, without the seconds that each command takes to start. */
  Entrance admit(String name) throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory(target.lab().folder, name);
    OwnerFolder.create(
        folder.resolve("owner"), new OwnerFolder.Options(null, true, Set.of(), List.of(), null));
    try (OwnerFolder owner = OwnerFolder.open(folder.resolve("owner"))) {
      Secrets secrets = owner.secrets(() -> "");
      Entrance entrance =
          admit(
              name, HexFormat.of().formatHex(owner.state().deployment()), folder.resolve("client"));
      List<String> approved = new ArrayList<>();
      for (Images.Kind kind : Images.Kind.values()) {
        approved.add(
            HexFormat.of().formatHex(Images.in(Lab.nativeDir(target.variant)).measurement(kind)));
      }
      owner.save(
          owner.state().approving(approved).admitting(List.of(addressOf(entrance)), List.of()));
      ClientFolder.issue(owner, secrets, "bench", Duration.ofDays(1), entrance.client());
      Delivery.of(owner, secrets).deliver(Address.parse(addressOf(entrance)), Replicas.Replica.NEW);
      return entrance;
    } catch (AttestationException e) {
      throw new IOException(e);
    }
  }

  private Entrance admit(String name, String deployment, Path client) throws IOException {
    int port = Target.freePorts(1).get(0);
    try (Provider provider = provider()) {
      provider.add(name, deployment, port, Amounts.DEFAULT_LIMITS);
    }
    return new Entrance(new InetSocketAddress(target.addresses.get(0).getAddress(), port), client);
  }

  private static String addressOf(Entrance entrance) {
    return "127.0.0.1:" + entrance.address().getPort();
  }

  private Provider provider() throws IOException {
    return new Provider(
        target.addresses.get(0),
        Files.readAllBytes(target.keyDir(0).resolve(ProviderMessages.TOKEN_FILE)));
  }
}
