package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.securekeeper.protocol.internal.files.SafeFiles;
import org.securekeeper.protocol.internal.files.Tail;

/** The replicas that take over a stock ensemble's ports, by the commands of docs/migration.md. */
final class Successors implements AutoCloseable {
  private final Target stock;
  private final int replicas;
  private final Path folder;

  /** The servers, and then the command that makes the tail. */
  private final List<Process> processes = new ArrayList<>();

  /** The owner's folder is a copy, so that each round starts with no replica known. */
  Successors(Lab lab, Target stock) throws IOException, InterruptedException {
    this.stock = stock;
    replicas = stock.addresses.size();
    folder = Files.createTempDirectory(lab.folder, "migration");
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> processes.forEach(Process::destroyForcibly)));
    Lab.run(List.of("cp", "-R", lab.folder.resolve("owner").toString(), at("owner")));
  }

  private String at(String name) {
    return folder.resolve(name).toString();
  }

  private Path host(int k) {
    return folder.resolve("host-" + k);
  }

  private ProcessBuilder ownerCommand(String... arguments) {
    List<String> command = Lab.command(arguments);
    command.addAll(List.of("--owner", at("owner")));
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  private void asOwner(String... arguments) throws IOException, InterruptedException {
    Lab.finish(ownerCommand(arguments).start());
  }

  void importBase() throws IOException, InterruptedException {
    String data = stock.zooCfg(0).resolveSibling("data").toString();
    asOwner("import", "--as-base", "--from", data, "--to", at("base"));
  }

  /**
   * Returns once all have loaded the base, have keys and wait for the tail, and the owner waits for
   * excerpts.
   */
  void start(Lab lab) throws IOException, InterruptedException {
    List<Integer> ports = Target.freePorts(replicas);
    for (int k = 0; k < replicas; k++) {
      Path data = Files.createDirectory(host(k)).resolve("data");
      Lab.run(List.of("cp", "-R", at("base"), data.toString()));
      Files.writeString(data.resolve("myid"), String.valueOf(k + 1));
      List<String> lines = new ArrayList<>(Files.readAllLines(stock.zooCfg(k)));
      lines.removeIf(line -> line.matches("(ssl\\.|dataDir|secureClientPort|serverCnxn).*"));
      lines.addAll(lab.settings(Variant.SECUREKEEPER, stock.addresses.get(k).getPort()));
      lines.addAll(
          List.of("dataDir=" + data, "clientPortAddress=127.0.0.1", "clientPort=" + ports.get(k)));
      Path zooCfg = Files.write(host(k).resolve("zoo.cfg"), lines);
      ProcessBuilder server = new ProcessBuilder(Lab.command("server", zooCfg.toString()));
      server.environment().put("SECUREKEEPER_JVM_FLAGS", String.join(" ", Lab.JVM_FLAGS));
      processes.add(
          server.redirectErrorStream(true).redirectOutput(host(k).resolve("log").toFile()).start());
    }
    for (int k = 0; k < replicas; k++) {
      awaitLog(k, "Waiting for keys");
      asOwner("provision", "127.0.0.1:" + ports.get(k));
      awaitLog(k, Tail.NAME);
    }
    Files.createDirectory(folder.resolve("excerpts"));
    Process owner =
        ownerCommand(
                "import",
                "--tail-of",
                at("base"),
                "--wait",
                "--from",
                at("excerpts"),
                "--to",
                at("tail"))
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    processes.add(owner);
    Target.awaitLog(owner, folder.resolve("log"), "waiting for excerpts");
  }

  private void awaitLog(int k, String text) throws IOException, InterruptedException {
    Target.awaitLog(processes.get(k), host(k).resolve("log"), text);
  }

  /** Call it once stock has stopped. Returns the number of transactions in the tail. */
  int handOverTail() throws IOException, InterruptedException {
    List<Process> excerpts = new ArrayList<>();
    for (int k = 0; k < replicas; k++) {
      String zooCfg = stock.zooCfg(k).toString();
      excerpts.add(
          Lab.start(
              Lab.command(
                  "backup",
                  "--since",
                  at("base"),
                  "--stopped",
                  "--from",
                  zooCfg,
                  "--to",
                  at("excerpts/" + k))));
    }
    for (Process excerpt : excerpts) {
      Lab.finish(excerpt);
    }
    int code = processes.get(replicas).waitFor();
    String output = Files.readString(folder.resolve("log"));
    if (code != 0) {
      throw new IOException("The tail was not made: " + output);
    }
    for (int k = 0; k < replicas; k++) {
      Files.copy(folder.resolve("tail"), host(k).resolve("data").resolve(Tail.NAME));
    }
    return Integer.parseInt(output.replaceAll("(?s).*compared | transactions.*|,", ""));
  }

  @Override
  public void close() throws IOException {
    processes.forEach(server -> server.destroyForcibly().onExit().join());
    SafeFiles.deleteTree(folder);
  }
}
