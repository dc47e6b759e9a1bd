package org.securekeeper.chaos;

import static org.securekeeper.kit.Product.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.kit.Ensemble;
import org.securekeeper.kit.Product;

/** Restarts an ensemble's three replicas so that each can be struck, and strikes them. */
final class Faults implements AutoCloseable {
  enum Kind {
    KILL,
    PAUSE,
    PARTITION,
    KILL_ENCLAVES,
    ROTATE,
    KILL_DURING_ROTATION
  }

  private final Ensemble ours;
  private final Process[] replicas = new Process[4];
  private final List<Cable> cables = new ArrayList<>();

  Faults(Ensemble ours) throws Exception {
    this.ours = ours;
    ours.stop();
    for (int k = 1; k <= 3; k++) {
      wire(k);
      launch(k);
    }
    awaitAll();
  }

  /** Each replica reaches the others' quorum and election ports through cables of its own. */
  private void wire(int k) throws Exception {
    Path zooCfg = ours.host(k).resolve("zoo.cfg");
    List<String> lines = new ArrayList<>();
    for (String line : Files.readAllLines(zooCfg)) {
      if (line.startsWith("server.") && !line.startsWith("server." + k)) {
        String[] parts = line.split("[.=:;]");
        int peer = Integer.parseInt(parts[1]);
        for (Cable.Use use : Cable.Use.values()) {
          String port = parts[use == Cable.Use.QUORUM ? 6 : 7];
          Cable cable = new Cable(k, peer, use, Integer.parseInt(port));
          cables.add(cable);
          line = line.replace(":" + port, ":" + cable.port());
        }
      }
      lines.add(line);
    }
    Files.write(zooCfg, lines);
  }

  private void launch(int k) throws Exception {
    ProcessBuilder builder =
        Product.process(
            Product.jdkTool("java"),
            "-cp",
            Product.DIST.resolve("lib/*") + ":" + Product.ROOT.resolve("tests/target/test-classes"),
            "-Dsecurekeeper.home=" + Product.DIST,
            "-Dlogback.configurationFile="
                + Product.ROOT.resolve("cli/src/main/resources/logback.xml"),
            MortalReplica.class.getName(),
            ours.host(k).resolve("zoo.cfg"));
    builder.command().addAll(1, Product.LIGHT_JVM);
    builder.environment().put("LD_PRELOAD", Product.JSIG);
    replicas[k] = Product.start(builder, ours.host(k).resolve("server.log"));
    Files.writeString(ours.host(k).resolve("pid"), replicas[k].pid() + "\n");
  }

  void awaitAll() {
    for (int k = 1; k <= 3; k++) {
      ours.awaitServing(k);
    }
  }

  /** Strikes replica {@code k}, and mends it once {@code meanwhile} has run. */
  void strike(Kind kind, int k, Runnable meanwhile) throws Exception {
    switch (kind) {
      case KILL -> {
        Product.stop(replicas[k].toHandle());
        meanwhile.run();
        launch(k);
      }
      case PAUSE -> {
        signal("-STOP", k);
        meanwhile.run();
        signal("-CONT", k);
      }
      case PARTITION -> {
        List<Cable> own =
            cables.stream().filter(cable -> cable.from == k || cable.to == k).toList();
        own.forEach(Cable::cut);
        await().until(() -> !ours.word(k, "srvr").contains("Mode: "));
        meanwhile.run();
        for (Cable cable : own) {
          cable.mend();
        }
      }
      case KILL_ENCLAVES -> {
        replicas[k].getOutputStream().write('\n');
        replicas[k].getOutputStream().flush();
        meanwhile.run();
      }
      case ROTATE -> {
        ours.asOwner("rotate").ok();
        ours.asOwner("provision").ok();
        meanwhile.run();
      }
      case KILL_DURING_ROTATION -> {
        Product.stop(replicas[k].toHandle());
        ours.asOwner("rotate").failed();
        meanwhile.run();
        launch(k);
        awaitAll();
        ours.asOwner("provision").ok();
      }
    }
    awaitAll();
  }

  private void signal(String name, int k) throws Exception {
    Product.run(Product.process("sh", "-c", "kill " + name + " " + replicas[k].pid())).ok();
  }

  @Override
  public void close() throws Exception {
    for (int k = 1; k <= 3; k++) {
      Product.stop(replicas[k].toHandle());
    }
    for (Cable cable : cables) {
      cable.close();
    }
  }
}
