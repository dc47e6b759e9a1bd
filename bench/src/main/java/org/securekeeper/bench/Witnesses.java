package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** The witnesses of one verified ensemble, on loopback. They run as an owner would run them. */
final class Witnesses implements AutoCloseable {
  /** It holds the folder of each. */
  final Path folder;

  /** The build that their whole deployment runs. */
  final Path dist;

  private final List<String> addresses;
  private final List<Process> processes = new CopyOnWriteArrayList<>();

  Witnesses(Path parent, int count, Path dist) throws IOException {
    this.dist = dist;
    folder = Files.createTempDirectory(Files.createDirectories(parent), "witnesses");
    addresses = Target.freePorts(count).stream().map(port -> "127.0.0.1:" + port).toList();
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> processes.forEach(Process::destroyForcibly)));
  }

  /** With these, {@code init} makes their folders. */
  List<String> initOptions() {
    return List.of("--witness", String.join(",", addresses), "--witness-dir", folder.toString());
  }

  void start(Profile profile) throws IOException, InterruptedException {
    for (int number = 1; number <= addresses.size(); number++) {
      Path own = folder.resolve("witness-" + number);
      Path log = folder.resolve(number + ".log");
      Process process =
          profile.start(
              "witness",
              new ProcessBuilder(Lab.command(dist, "witness", "--dir", own.toString()))
                  .redirectErrorStream(true)
                  .redirectOutput(log.toFile()));
      processes.add(process);
      Target.awaitLog(process, log, "ready: ");
    }
  }

  List<Process> processes() {
    return processes;
  }

  @Override
  public void close() throws IOException {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    SafeFiles.deleteTree(folder);
  }
}
