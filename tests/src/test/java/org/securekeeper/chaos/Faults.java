package org.securekeeper.chaos;

import static org.securekeeper.chaos.Patience.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.kit.Build;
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

  private record Link(int from, int to, Cable cable) {}

  private final Ensemble ours;
  private final List<String> flags;
  private final Process[] replicas = new Process[4];
  private final List<Link> links = new ArrayList<>();

  /** {@code flags} are for the replicas' JVMs. */
  Faults(Ensemble ours, List<String> flags) throws Exception {
    this.ours = ours;
    this.flags = flags;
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
        for (Cable.Use use : List.of(Cable.Use.QUORUM, Cable.Use.ELECTION)) {
          String port = parts[use == Cable.Use.QUORUM ? 6 : 7];
          Cable cable = new Cable(use, 0, Integer.parseInt(port));
          links.add(new Link(k, peer, cable));
          line = line.replace(":" + port, ":" + cable.port());
        }
      }
      lines.add(line);
    }
    Files.write(zooCfg, lines);
  }

  void launch(int k) throws Exception {
    ProcessBuilder builder =
        Product.process(
            Product.jdkTool("java"),
            "-cp",
            Product.DIST.resolve("lib/*") + ":" + Product.ROOT.resolve("tests/target/test-classes"),
            "-Dsecurekeeper.home=" + Product.DIST,
            "-Dlogback.configurationFile=" + Product.ROOT.resolve("tests/chaos/logback.xml"),
            MortalReplica.class.getName(),
            ours.host(k).resolve("zoo.cfg"));
    builder.command().addAll(1, List.of(Build.TODAY.jvmFlags().split(" ")));
    builder.command().addAll(1, flags);
    builder.environment().put("LD_PRELOAD", Product.JSIG);
    replicas[k] = Product.start(builder, ours.host(k).resolve("server.log"));
    Files.writeString(ours.host(k).resolve("pid"), replicas[k].pid() + "\n");
  }

  void kill(int k) {
    Product.stop(replicas[k].toHandle());
  }

  /** Returns once the replica has obeyed. */
  void order(int k, MortalReplica.Order order) throws IOException {
    int logged = ours.log(k).length();
    replicas[k].outputWriter().append(order + "\n").flush();
    await().until(() -> ours.log(k).indexOf("Done: " + order, logged) >= 0);
  }

  void cut(int k) {
    cablesOf(k).forEach(Cable::cut);
  }

  /** This ends each connection to the other replicas, whether or not it was cut. */
  void mend(int k) throws IOException {
    for (Cable cable : cablesOf(k)) {
      cable.mend();
    }
  }

  private List<Cable> cablesOf(int k) {
    return links.stream().filter(link -> link.from == k || link.to == k).map(Link::cable).toList();
  }

  void awaitOutOfService(int k) {
    await().until(() -> !ours.word(k, "srvr").contains("Mode: "));
  }

  void awaitAll() {
    for (int k = 1; k <= 3; k++) {
      int replica = k;
      await().until(() -> ours.word(replica, "srvr").contains("Mode: "));
    }
  }

  /** Strikes replica {@code k}, and mends it once {@code meanwhile} has run. */
  void strike(Kind kind, int k, Runnable meanwhile) throws Exception {
    switch (kind) {
      case KILL -> {
        kill(k);
        meanwhile.run();
        launch(k);
      }
      case PAUSE -> {
        signal("-STOP", k);
        meanwhile.run();
        signal("-CONT", k);
      }
      case PARTITION -> {
        cut(k);
        awaitOutOfService(k);
        meanwhile.run();
        mend(k);
      }
      case KILL_ENCLAVES -> {
        order(k, MortalReplica.Order.DESTROY_ENCLAVES);
        meanwhile.run();
      }
      case ROTATE -> {
        ours.asOwner("rotate").ok();
        ours.asOwner("provision").ok();
        meanwhile.run();
      }
      case KILL_DURING_ROTATION -> {
        kill(k);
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
      kill(k);
    }
    for (Link link : links) {
      link.cable.close();
    }
  }
}
