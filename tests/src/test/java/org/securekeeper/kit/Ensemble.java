package org.securekeeper.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.securekeeper.kit.Product.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.client.FourLetterWordMain;

/** A real ensemble, run by `securekeeper dev`. Replicas count from 1. */
public final class Ensemble implements Server {
  private final Path folder;
  private final int replicas;
  private final int port = Ports.block();
  private final String flags;
  private final Build build;
  private final boolean verified;
  private final List<String> tenants;
  private final List<Process> restarted = new ArrayList<>();

  /** Kept because `dev` removes every pid file when the last of its own replicas ends. */
  private final Map<Integer, Long> launchedPids = new HashMap<>();

  private Process dev;

  /** An owner's folder that is already in {@code folder} is used. */
  public Ensemble(Path folder, int replicas, Options options) throws Exception {
    this(folder, replicas, options, Build.TODAY);
  }

  /** The same, where {@code build} runs `dev`, the owner's commands and, by default, replicas. */
  public Ensemble(Path folder, int replicas, Options options, Build build) throws Exception {
    this.build = build;
    this.verified = options.isVerified();
    this.tenants = options.tenants();
    this.folder = folder;
    this.replicas = replicas;
    this.flags = String.join(" ", options.flags());
    for (int k = 1; k <= replicas; k++) {
      Files.write(
          Files.createDirectories(host(k)).resolve("zoo.cfg"),
          Stream.concat(Options.BASE.stream(), options.lines().stream()).toList());
    }
    runDev();
  }

  /** Makes the owner's folder of a later ensemble, with its own client CA. Returns the output. */
  public static String initOwner(Path folder, Pki ca) throws Exception {
    Path files = ca.writeTo(folder.resolve("ca"));
    return Product.securekeeper(
            "init",
            "--owner",
            folder.resolve("owner"),
            "--no-passphrase",
            "--insecure-platform",
            "--client-ca",
            files.resolve("cert.pem"),
            "--client-ca-key",
            files.resolve("key.pem"))
        .ok();
  }

  public void runDev() throws Exception {
    runDev(build);
  }

  public void runDev(Build by) throws Exception {
    launchedPids.clear();
    Files.deleteIfExists(folder.resolve("dev.log"));
    List<Object> arguments =
        new ArrayList<>(List.of("dev", "--dir", folder, "--replicas", replicas, "--port", port));
    arguments.addAll(verified ? List.of("--verified") : List.of());
    arguments.addAll(
        tenants.isEmpty() ? List.of() : List.of("--tenants", String.join(",", tenants)));
    dev = start(folder.resolve("dev.log"), by, arguments.toArray());
    await().until(() -> devOutput().contains("\nCtrl-C") || !dev.isAlive());
    assertThat(devOutput()).containsPattern("(?m)^ready");
  }

  private Process start(Path log, Build by, Object... arguments) throws Exception {
    ProcessBuilder builder = by.command(arguments);
    builder.environment().put("SECUREKEEPER_JVM_FLAGS", by.jvmFlags() + " " + flags);
    return Product.start(builder.directory(folder.toFile()), log);
  }

  public Process dev() {
    return dev;
  }

  public String devOutput() {
    return Product.read(folder.resolve("dev.log"));
  }

  public Path owner() {
    return folder.resolve("owner");
  }

  public Path folder() {
    return folder;
  }

  /** Runs `tenant` with these arguments on the machine of replica {@code k}. */
  public Product.Result asProvider(int k, Object... arguments) throws Exception {
    List<Object> words = new ArrayList<>(List.of("tenant", "--config", host(k).resolve("zoo.cfg")));
    words.addAll(1, List.of(arguments));
    return build.runBriefly(words.toArray());
  }

  /** Runs one of the owner's commands on this ensemble's folder. */
  public Product.Result asOwner(Object... arguments) throws Exception {
    return asOwner(build, arguments);
  }

  public Product.Result asOwner(Build by, Object... arguments) throws Exception {
    return by.runBriefly(
        Stream.concat(Stream.of(arguments), Stream.of("--owner", owner())).toArray());
  }

  /** Sets a policy, and provisions every replica with it. */
  public void putInForce(String policy) throws Exception {
    asOwner("policy", "set", Files.writeString(folder.resolve("policy.txt"), policy)).ok();
    asOwner("provision").ok();
  }

  /** The events that `audit --json` lists from replica {@code k}, whose archive must be whole. */
  public List<JsonNode> audit(int k, Object... filters) throws Exception {
    Object[] command = {"audit", "--json", "--from", host(k).resolve("data")};
    return asOwner(Stream.concat(Stream.of(command), Stream.of(filters)).toArray()).jsonLines();
  }

  public Credentials addClient(String name) throws Exception {
    asOwner("client", "add", name, "--out", folder.resolve("client-" + name)).ok();
    return new Credentials(folder.resolve("client-" + name));
  }

  public String log(int k) {
    return Product.read(host(k).resolve("server.log"));
  }

  public void awaitLog(int k, String text) {
    await().untilAsserted(() -> assertThat(log(k)).contains(text));
  }

  public String word(int k, String word) throws Exception {
    return FourLetterWordMain.send4LetterWord("127.0.0.1", port(k), word);
  }

  public long metric(int k, String name) throws Exception {
    Matcher line = Pattern.compile("(?m)^zk_" + name + "\t(\\d+)").matcher(word(k, "mntr"));
    assertThat(line.find()).as(name).isTrue();
    return Long.parseLong(line.group(1));
  }

  public int leader() throws Exception {
    for (int k = 1; k <= replicas; k++) {
      if (isAlive(k) && word(k, "srvr").contains("Mode: leader")) {
        return k;
      }
    }
    throw new AssertionError("there is no leader");
  }

  public boolean isAlive(int k) {
    return (launchedPids.containsKey(k) || Files.exists(host(k).resolve("pid")))
        && ProcessHandle.of(pid(k)).isPresent();
  }

  public void kill(int k) {
    ProcessHandle.of(pid(k)).ifPresent(Product::stop);
    await().until(() -> !restarted.isEmpty() || !Files.exists(host(k).resolve("pid")));
  }

  /** By `securekeeper server`, so without the owner. */
  public void launch(int k) throws Exception {
    launch(k, build);
  }

  public void launch(int k, Map<String, String> environment) throws Exception {
    launch(k, build.with(environment));
  }

  public void launch(int k, Build by) throws Exception {
    Process process =
        start(host(k).resolve("server.log"), by, "server", host(k).resolve("zoo.cfg"));
    restarted.add(process);
    launchedPids.put(k, process.pid());
    Files.writeString(host(k).resolve("pid"), process.pid() + "\n");
  }

  /** Launches a replica, and returns whether it came to wait for keys instead of serving. */
  public boolean launchWaitsForKeys(int k, Build by) throws Exception {
    int logged = log(k).length();
    launch(k, by);
    BooleanSupplier waits = () -> log(k).indexOf("Waiting for keys", logged) >= 0;
    await().until(() -> waits.getAsBoolean() || word(k, "srvr").contains("Mode: "));
    return waits.getAsBoolean();
  }

  public void awaitServing(int k) {
    await().untilAsserted(() -> assertThat(word(k, "srvr")).contains("Mode: "));
  }

  /** Stops `dev` as an operator would, and every replica that was launched since. */
  public void stop() {
    dev.destroy();
    dev.onExit().join();
    restarted.forEach(process -> Product.stop(process.toHandle()));
  }

  public void restart() throws Exception {
    stop();
    for (int k = 1; k <= replicas; k++) {
      launch(k);
    }
    IntStream.rangeClosed(1, replicas).forEach(this::awaitServing);
  }

  /** The folder of a witness. They count from 1. */
  public Path witness(int number) {
    return folder.resolve("witness-" + number);
  }

  /** Where `dev` puts its first witnesses. There is room for ten. */
  public String witnessAddress(int number) {
    return "127.0.0.1:" + (port + 89 + number);
  }

  public void killWitness(int number) throws Exception {
    killWitness(witness(number));
  }

  public void killWitness(Path home) {
    ProcessHandle.of(Long.parseLong(Product.read(home.resolve("pid")).strip()))
        .ifPresent(Product::stop);
  }

  /** Runs it without `dev`, with further arguments, and waits until it listens. */
  public Process launchWitness(int number, Object... more) throws Exception {
    return launchWitness(witness(number), more);
  }

  public Process launchWitness(Path home, Object... more) throws Exception {
    Path log = home.resolve("witness.log");
    int logged = Product.read(log).length();
    Object[] arguments =
        Stream.concat(Stream.of("witness", "--dir", home), Stream.of(more)).toArray();
    Process process = start(log, build, arguments);
    restarted.add(process);
    await().until(() -> Product.read(log).indexOf("ready", logged) >= 0 || !process.isAlive());
    assertThat(Product.read(log).substring(logged)).contains("ready");
    Files.writeString(home.resolve("pid"), process.pid() + "\n");
    return process;
  }

  /** No replica that runs has halted its ledger or caught a lie, and none has ever logged one. */
  public void assertNoAlarm() throws Exception {
    for (int k = 1; k <= replicas; k++) {
      assertThat(log(k)).doesNotContain("serves no client", "the host sent a reply");
      if (isAlive(k)) {
        assertThat(word(k, "mntr"))
            .doesNotContainPattern("(?m)^zk_\\S*securekeeper_(lies|ledger_halted)\\S*\t[1-9]");
      }
    }
  }

  public int port(int k) {
    return port + k - 1;
  }

  public String address(int k) {
    return "127.0.0.1:" + port(k);
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public String connectString() {
    return IntStream.rangeClosed(1, replicas)
        .mapToObj(this::address)
        .collect(Collectors.joining(","));
  }

  @Override
  public Credentials credentials() {
    return new Credentials(folder.resolve("client"));
  }

  @Override
  public int replicas() {
    return replicas;
  }

  @Override
  public Path host(int k) {
    return folder.resolve("server-" + k);
  }

  @Override
  public long pid(int k) {
    String written = Product.read(host(k).resolve("pid")).strip();
    return written.isEmpty() ? launchedPids.get(k) : Long.parseLong(written);
  }

  @Override
  public void close() {
    stop();
  }
}
