package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.internal.ThisBuild;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.state.OwnerState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "dev",
    description = "Set up an ensemble on loopback, and run it in the foreground.")
final class DevCommand implements Callable<Integer> {
  static final String FOLDER = "securekeeper-dev";

  @Option(
      names = "--dir",
      paramLabel = "D",
      defaultValue = FOLDER,
      description = "Default: ${DEFAULT-VALUE}.")
  Path folder;

  @Option(names = "--replicas", paramLabel = "N", description = "Default: as before in D, or 3.")
  @Nullable Integer replicas;

  @Option(
      names = "--port",
      paramLabel = "P",
      description = "Of the first replica. Default: as before in D, or 2181.")
  @Nullable Integer port;

  @Option(
      names = "--verified",
      description =
          "Verify the history, with one witness, or three from three replicas on. Default: as before in D.")
  boolean verified;

  @Option(
      names = "--tenants",
      paramLabel = "NAME",
      split = ",",
      description =
          "Make a shared ensemble, with these tenants in D/tenants. Default: as before in D.")
  List<String> tenantNames = new ArrayList<>();

  @Override
  public Integer call() throws IOException, GeneralSecurityException, InterruptedException {
    Images images = ThisBuild.images();
    DevLayout layout = DevLayout.plan(folder, replicas, port);
    DevTenants tenants = new DevTenants(layout, tenantNames);
    Map<String, DevDeployment> all =
        tenants.isEmpty() ? Map.of("", single(layout, images)) : tenants.create(images, verified);
    try (DevWitnesses witnesses = new DevWitnesses();
        DevReplicas running = new DevReplicas(layout)) {
      Map<String, String> ids = new HashMap<>();
      for (var one : all.entrySet()) {
        OwnerState state = one.getValue().prepare(images, verified);
        ids.put(one.getKey(), HexFormat.of().formatHex(state.deployment()));
        witnesses.start(one.getValue(), state.witnessing());
      }
      layout.write(ids.get(""));
      witnesses.awaitAnswers();
      running.start();
      running.awaitListening();
      if (!tenants.isEmpty()) {
        running.awaitServing();
        tenants.admit(ids);
      }
      for (DevDeployment one : all.values()) {
        one.provision();
      }
      running.awaitServing();
      announce(layout, all, images, witnesses.addresses());
      return running.watch();
    }
  }

  private DevDeployment single(DevLayout layout, Images images) throws IOException {
    DevDeployment only = new DevDeployment(layout.folder(), layout.addresses(), List.of());
    if (!OwnerFolder.exists(only.owner())) {
      only.create(images, verified ? layout.witnessAddresses() : List.of());
    }
    return only;
  }

  private static String quoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }

  /** The only deployment of a single ensemble has the empty name. */
  private static void announce(
      DevLayout layout, Map<String, DevDeployment> all, Images images, List<String> witnesses) {
    System.out.printf(
        "ready: %s on platform %s%n", String.join(",", layout.addresses()), images.platform());
    all.forEach(
        (name, one) -> {
          if (!name.isEmpty()) {
            System.out.println("tenant " + name);
          }
          System.out.printf(
              "  shell   %s shell --client %s --server %s%n",
              DevReplicas.launcher(), quoted(one.client()), String.join(",", one.addresses()));
          System.out.printf(
              "  Java    the settings in %s%n", one.client().resolve("client.properties"));
          System.out.printf("  others  ca.pem, cert.pem and key.pem in %s%n", one.client());
        });
    if (!all.containsKey("")) {
      System.out.printf(
          "provider%n  list    %s tenant list --config %s%n",
          DevReplicas.launcher(), quoted(layout.server(1).resolve("zoo.cfg")));
    }
    if (!witnesses.isEmpty()) {
      System.out.printf(
          "The history is verified, and witnessed at %s.%n", String.join(",", witnesses));
    }
    if (!images.isHardware()) {
      System.out.printf(
          "%s does not protect against this machine's root user.%n", images.platform());
    }
    System.out.println("Ctrl-C stops the replicas.");
  }
}
