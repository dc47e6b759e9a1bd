package org.securekeeper.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.securekeeper.owner.internal.provisioning.HistoryStatus;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.protocol.internal.failure.MachineException;

/** The witnesses of {@code securekeeper dev}. They end when it does. */
final class DevWitnesses implements AutoCloseable {
  private static final int START_SECONDS = 60;

  private record Member(int number, String address, Path folder) {}

  private final Map<Member, Process> processes = new LinkedHashMap<>();
  private volatile boolean stopping;

  DevWitnesses() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Runs each whose folder is among those of {@code deployment}. */
  void start(DevDeployment deployment, Witnessing witnessing) throws IOException {
    for (Witnessing.Member one : witnessing.members()) {
      if (Files.exists(deployment.witness(one.number()))) {
        launch(new Member(one.number(), one.address(), deployment.witness(one.number())));
      }
    }
  }

  void awaitAnswers() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
    for (var witness : running().entrySet()) {
      while (!HistoryStatus.Witness.ask(witness.getKey().address(), 0).alive()) {
        if (witness.getValue().waitFor(50, TimeUnit.MILLISECONDS)
            || System.nanoTime() - deadline > 0) {
          throw new MachineException(
              "Witness %d did not start. See %s."
                  .formatted(witness.getKey().number(), log(witness.getKey())));
        }
      }
    }
  }

  private synchronized Map<Member, Process> running() {
    return new LinkedHashMap<>(processes);
  }

  private synchronized void launch(Member member) throws IOException {
    if (stopping) {
      return;
    }
    Path folder = member.folder();
    Process process =
        new ProcessBuilder(DevReplicas.launcher().toString(), "witness", "--dir", folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log(member).toFile()))
            .start();
    processes.put(member, process);
    Files.writeString(folder.resolve("pid"), process.pid() + "\n");
    process.onExit().thenRun(() -> ended(member, process.exitValue()));
  }

  private void ended(Member member, int code) {
    if (!stopping && code != 128 + 2) { // Ctrl-C reaches the witnesses before our own shutdown
      removePid(member);
      System.err.printf(
          "Witness %d died with exit code %d. See %s.%n", member.number(), code, log(member));
    }
  }

  private void removePid(Member member) {
    member.folder().resolve("pid").toFile().delete();
  }

  private Path log(Member member) {
    return member.folder().resolve("witness.log");
  }

  List<String> addresses() {
    return running().keySet().stream().map(Member::address).toList();
  }

  /** A witness has nothing to save, so there is no need to wait for it to stop by itself. */
  @Override
  public synchronized void close() {
    stopping = true;
    processes.forEach(
        (member, process) -> {
          process.destroyForcibly().onExit().join();
          removePid(member);
        });
  }
}
