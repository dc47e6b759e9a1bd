package org.securekeeper.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.internal.provisioning.ReplicaStatus;
import org.securekeeper.protocol.internal.failure.MachineException;

/** The processes of {@code securekeeper dev}. They end when it does. */
final class DevReplicas implements AutoCloseable {
  private static final int START_SECONDS = 120;

  private final DevLayout layout;
  private final List<Process> processes = new ArrayList<>();
  private final BlockingQueue<Integer> exits = new LinkedBlockingQueue<>();
  private volatile boolean stopping;

  DevReplicas(DevLayout layout) {
    this.layout = layout;
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  static Path launcher() {
    return Path.of(System.getProperty("securekeeper.home", "dist"), "bin", "securekeeper");
  }

  synchronized void start() throws IOException {
    for (int k = 1; k <= layout.replicas() && !stopping; k++) {
      Path zooCfg = layout.server(k).resolve("zoo.cfg");
      Process process =
          new ProcessBuilder(launcher().toString(), "server", zooCfg.toString())
              .directory(layout.server(k).toFile())
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log(k).toFile()))
              .start();
      processes.add(process);
      Files.writeString(layout.server(k).resolve("pid"), process.pid() + "\n");
      int replica = k;
      process.onExit().thenRun(() -> exits.add(replica));
    }
  }

  void awaitListening() throws IOException, InterruptedException {
    await(this::isListening);
  }

  void awaitServing() throws IOException, InterruptedException {
    await(this::isServing);
  }

  private void await(IntPredicate condition) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
    for (int k = 1; k <= layout.replicas(); k++) {
      while (!condition.test(k)) {
        Integer ended = exits.poll(100, TimeUnit.MILLISECONDS);
        if (ended != null) {
          throw new MachineException(
              "Replica %d did not start: %s (see %s)"
                  .formatted(ended, lastLine(ended), log(ended)));
        }
        if (System.nanoTime() - deadline > 0) {
          throw new MachineException(
              "Replica %d is not serving after %d s. See %s.".formatted(k, START_SECONDS, log(k)));
        }
      }
    }
  }

  private boolean isListening(int k) {
    return ReplicaStatus.ask(new Address(DevLayout.HOST, layout.clientPort(k))).alive();
  }

  private boolean isServing(int k) {
    try {
      return FourLetterWordMain.send4LetterWord(DevLayout.HOST, layout.clientPort(k), "srvr")
          .contains("Mode: ");
    } catch (IOException | X509Exception.SSLContextException notYet) {
      return false;
    }
  }

  /** Reports each replica that ends, until none is left. Returns the exit code. */
  int watch() throws InterruptedException, IOException {
    for (int left = layout.replicas(); left > 0; left--) {
      int k = exits.take();
      int code = processes.get(k - 1).exitValue();
      if (!stopping && code != 128 + 2) { // Ctrl-C reaches the replicas before our own shutdown
        removePid(k);
        System.err.printf(
            "Replica %d died with exit code %d; %d still run. See %s.%n",
            k, code, left - 1, log(k));
      }
    }
    return 1;
  }

  private Path log(int k) {
    return layout.server(k).resolve("server.log");
  }

  private String lastLine(int k) throws IOException {
    List<String> lines = new String(Files.readAllBytes(log(k)), UTF_8).lines().toList();
    return lines.isEmpty()
        ? "it said nothing"
        : lines.get(lines.size() - 1).replaceFirst("^securekeeper: ", "");
  }

  private void removePid(int k) {
    layout.server(k).resolve("pid").toFile().delete();
  }

  @Override
  public synchronized void close() {
    stopping = true;
    processes.forEach(Process::destroy);
    for (int k = 1; k <= processes.size(); k++) {
      Process process = processes.get(k - 1);
      process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
      process.destroyForcibly().onExit().join();
      removePid(k);
    }
  }
}
