package org.securekeeper.bench;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.Util;
import org.jspecify.annotations.Nullable;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** An ensemble under test: one that the benchmark runs on loopback, or one elsewhere. */
final class Target implements AutoCloseable {
  private static final int START_SECONDS = 90;

  /** Where a client connects, and the folder with its certificate. */
  record Entrance(InetSocketAddress address, Path client) {}

  /** Those of the tenants that clients are spread over. Empty unless the ensemble is shared. */
  final List<Entrance> busy = new ArrayList<>();

  final Variant variant;
  final List<InetSocketAddress> addresses = new ArrayList<>();
  final Path client;
  final Profile profile;
  final @Nullable Witnesses witnesses;
  private final @Nullable Lab home;
  private final List<Path> folders = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();

  Target(List<InetSocketAddress> elsewhere, Path client) {
    this.variant = Variant.ELSEWHERE;
    this.client = client;
    this.profile = new Profile(null, variant);
    this.witnesses = null;
    this.home = null;
    addresses.addAll(elsewhere);
  }

  /** With {@code witnesses}, which are yet to start, it is verified. Closing it ends them too. */
  Target(Lab shared, Variant variant, int replicas, @Nullable Witnesses witnesses, Profile profile)
      throws IOException, InterruptedException {
    Lab lab = witnesses == null ? shared : shared.verifiedBy(witnesses);
    if (variant == Variant.MARKED) {
      lab.setPolicy("/** all: anyone\nkeep /**\nlog /**\n");
    }
    this.home = lab;
    this.variant = variant;
    this.client = lab.client();
    this.profile = profile;
    this.witnesses = witnesses;
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> processes.forEach(Process::destroyForcibly)));
    if (witnesses != null) {
      witnesses.start(profile);
    }
    List<Integer> ports = freePorts(3 * replicas);
    for (int k = 0; k < replicas; k++) {
      Path folder = Files.createTempDirectory(lab.folder, variant.name());
      folders.add(folder);
      addresses.add(new InetSocketAddress(InetAddress.getAllByName("127.0.0.1")[0], ports.get(k)));
      List<String> lines = lab.settings(variant, ports.get(k));
      lines.addAll(
          List.of(
              "dataDir=" + folder.resolve("data"),
              "forceSync=" + (lab.isInMemory() ? "yes" : "no"),
              "tickTime=2000",
              "initLimit=30",
              "syncLimit=15",
              "maxSessionTimeout=600000",
              "maxClientCnxns=0",
              "clientPortListenBacklog=4096",
              "admin.enableServer=false"));
      for (int peer = 0; replicas > 1 && peer < replicas; peer++) {
        lines.add(
            "server.%d=127.0.0.1:%d:%d"
                .formatted(peer + 1, ports.get(replicas + peer), ports.get(2 * replicas + peer)));
      }
      Files.write(folder.resolve("zoo.cfg"), lines);
      Files.writeString(
          Files.createDirectory(folder.resolve("data")).resolve("myid"), String.valueOf(k + 1));
      processes.add(launch(k));
    }
    if (!variant.isStock() && !variant.hasTenants()) {
      for (int k = 0; k < replicas; k++) {
        awaitLog(processes.get(k), folders.get(k).resolve("log"), "Waiting for keys");
      }
      lab.provision(connectString());
    }
  }

  Entrance entranceOf(int clientNumber) {
    return busy.isEmpty()
        ? new Entrance(addresses.get(clientNumber % addresses.size()), client)
        : busy.get(clientNumber % busy.size());
  }

  /** Below the ephemeral range, so that no client takes one while its server restarts. */
  static List<Integer> freePorts(int count) {
    List<Integer> ports = new ArrayList<>();
    for (int port = 22100 + ThreadLocalRandom.current().nextInt(9000);
        ports.size() < count;
        port++) {
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        ports.add(probe.getLocalPort());
      } catch (IOException taken) {
        // Try the next.
      }
    }
    return ports;
  }

  private Process launch(int k) throws IOException {
    Path folder = folders.get(k);
    return profile.start(
        "replica", lab().server(variant, zooCfg(k)).redirectOutput(folder.resolve("log").toFile()));
  }

  static void awaitLog(Process server, Path log, String text)
      throws IOException, InterruptedException {
    for (int i = 0; !Files.readString(log).contains(text); i++) {
      if (i > 10 * START_SECONDS || server.waitFor(100, TimeUnit.MILLISECONDS)) {
        throw new IOException("A process did not start: " + Files.readString(log));
      }
    }
  }

  /** Returns each replica's mode, such as "leader", once all serve. */
  List<String> awaitServing(Generator generator) throws IOException, InterruptedException {
    List<String> modes = new ArrayList<>();
    for (int i = 0; modes.size() < processes.size(); i++) {
      Matcher mode =
          Pattern.compile("Mode: (\\w+)").matcher(generator.word(this, modes.size(), "srvr"));
      if (mode.find()) {
        modes.add(mode.group(1));
      } else if (i > 5 * START_SECONDS
          || processes.get(modes.size()).waitFor(200, TimeUnit.MILLISECONDS)) {
        throw new IOException(
            variant.label
                + " does not serve: "
                + Files.readString(folders.get(modes.size()).resolve("log")));
      }
    }
    return modes;
  }

  Process process(int k) {
    return processes.get(k);
  }

  void kill(int k) throws IOException {
    profile.leave(processes.get(k));
    processes.get(k).destroyForcibly().onExit().join();
  }

  void restart(int k) throws IOException {
    processes.set(k, launch(k));
  }

  /** As a service manager would, with SIGTERM. */
  void stopAll() {
    processes.forEach(Process::destroy);
    processes.forEach(process -> process.onExit().join());
  }

  void restartAll() throws IOException {
    for (int k = 0; k < processes.size(); k++) {
      restart(k);
    }
  }

  Path zooCfg(int k) {
    return folders.get(k).resolve("zoo.cfg");
  }

  String connectString() {
    return addresses.stream()
        .map(a -> a.getHostString() + ":" + a.getPort())
        .collect(Collectors.joining(","));
  }

  /** Of an ensemble that the benchmark runs. */
  Lab lab() {
    return Objects.requireNonNull(home);
  }

  Path dataDir(int k) {
    return folders.get(k).resolve("data");
  }

  Path keyDir(int k) {
    return folders.get(k).resolve("keys");
  }

  private List<Process> replicasAndWitnesses() {
    return witnesses == null
        ? processes
        : Stream.concat(processes.stream(), witnesses.processes().stream()).toList();
  }

  /** Of all replicas and witnesses together; zero for an ensemble elsewhere. */
  Duration cpu() {
    return replicasAndWitnesses().stream()
        .map(process -> process.info().totalCpuDuration().orElse(Duration.ZERO))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** How often the threads of all replicas and witnesses have been given a core. */
  long contextSwitches() {
    return replicasAndWitnesses().stream()
        .flatMap(process -> ofEachThread(process, "schedstat").stream())
        .mapToLong(figures -> Long.parseLong(figures.substring(figures.lastIndexOf(' ') + 1)))
        .sum();
  }

  private static List<String> ofEachThread(Process process, String file) {
    List<String> contents = new ArrayList<>();
    File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
    for (File thread : threads == null ? new File[0] : threads) {
      try {
        contents.add(Files.readString(thread.toPath().resolve(file)).strip());
      } catch (IOException ended) {
        // A thread that has ended counts no longer.
      }
    }
    return contents;
  }

  /** Of the first replica. */
  boolean isWritingSnapshot() {
    return ofEachThread(processes.get(0), "comm").contains("Snapshot Thread");
  }

  /** Of the first replica. */
  int threads() {
    return ofEachThread(processes.get(0), "comm").size();
  }

  /** The names of those that the first replica has written, or has begun to. */
  List<String> snapshots() throws IOException {
    return newestFirst(folders.get(0), "snapshot.").stream().map(File::getName).toList();
  }

  /** Waits until a snapshot, a collection or the compiler no longer takes the next run's CPU. */
  void settle() throws InterruptedException {
    for (int i = 0; i < 500; i++) {
      Duration before = cpu();
      TimeUnit.MILLISECONDS.sleep(30);
      if (cpu().minus(before).toMillis() < 10) {
        return;
      }
    }
  }

  /** Of the first replica, in bytes: the heap that survives a collection. */
  long liveHeap() throws IOException, InterruptedException {
    String histogram = Lab.run(List.of(Lab.tool("jcmd"), pid(), "GC.class_histogram"));
    return Long.parseLong(histogram.strip().replaceAll("(?s).*\\s", ""));
  }

  /** Of the first replica. */
  long nativeMemory() throws IOException {
    return nativeMemoryOf(pid());
  }

  /** In bytes: private pages outside the Java heap, which lies below 4 GiB. */
  static long nativeMemoryOf(String pid) throws IOException {
    long total = 0;
    boolean heap = false;
    for (String line : Files.readAllLines(Path.of("/proc", pid, "smaps"))) {
      if (line.matches("[0-9a-f]+-[0-9a-f]+ .*")) {
        heap = line.indexOf('-') <= 8;
      } else if (!heap && line.startsWith("Anonymous:")) {
        total += 1024 * Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    return total;
  }

  private String pid() {
    return String.valueOf(processes.get(0).pid());
  }

  /** Keeps two snapshots and the logs that they need, so that the run fits in memory. */
  void purge() throws IOException {
    for (Path folder : folders) {
      List<File> snapshots = newestFirst(folder, "snapshot.");
      if (snapshots.size() >= 2) {
        long oldest = Util.getZxidFromName(snapshots.get(1).getName(), "snapshot");
        List<File> logs = newestFirst(folder, "log.");
        List<File> needed = List.of(FileTxnLog.getLogFiles(logs.toArray(File[]::new), oldest));
        logs.stream().filter(log -> !needed.contains(log)).forEach(File::delete);
        snapshots.stream().skip(2).forEach(File::delete);
      }
    }
  }

  private static List<File> newestFirst(Path folder, String kind) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("data/version-2"))) {
      return files
          .map(Path::toFile)
          .filter(file -> file.getName().startsWith(kind))
          .sorted(Comparator.comparing(File::lastModified).reversed())
          .toList();
    }
  }

  @Override
  public void close() throws IOException {
    for (int k = 0; k < processes.size(); k++) {
      kill(k);
      SafeFiles.deleteTree(folders.get(k));
    }
    if (witnesses != null) {
      for (Process witness : witnesses.processes()) {
        profile.leave(witness);
      }
      witnesses.close();
    }
    profile.write();
  }
}
