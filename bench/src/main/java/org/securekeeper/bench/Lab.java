package org.securekeeper.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.attest.AttestationException;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.Address;
import org.securekeeper.owner.Pem;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Delivery;
import org.securekeeper.owner.internal.state.Charter;
import org.securekeeper.owner.internal.state.Clients;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Replicas;
import org.securekeeper.protocol.internal.files.SafeFiles;

/** A scratch folder with the keys and certificates of one run, and how each server is started. */
final class Lab implements AutoCloseable {
  static final List<String> JVM_FLAGS = List.of("-Xms1500m", "-Xmx1500m", "-XX:+UseParallelGC");

  /** What SecureKeeper sets by itself. Stock ZooKeeper gets the same. */
  private static final List<String> NETTY_FLAGS =
      List.of(
          "-Dio.netty.eventLoopThreads=" + Runtime.getRuntime().availableProcessors(),
          "-Dio.netty.leakDetection.level=disabled");

  private static final Path MEMORY = Path.of("/dev/shm");
  private static final Path MODELS = Path.of("build/bench/native").toAbsolutePath();
  static final Path DIST = Path.of("dist").toAbsolutePath();

  final Path folder;
  final String deployment;

  /** The build that runs the owner's commands, the replicas and the witnesses. */
  private final Path dist;

  Lab() throws IOException, GeneralSecurityException, InterruptedException {
    this(scratchFolder(), DIST, List.of());
    makeStockCertificate();
  }

  private Lab(Path folder, Path dist, List<String> initOptions)
      throws IOException, InterruptedException {
    this.dist = dist;
    this.folder = folder;
    asOwner(
        Stream.concat(
                Stream.of("init", "--no-passphrase", "--insecure-platform"), initOptions.stream())
            .toArray(String[]::new));
    asOwner("client", "add", "bench", "--out", client().toString());
    try (OwnerFolder owner = OwnerFolder.open(folder.resolve("owner"))) {
      deployment = HexFormat.of().formatHex(owner.state().deployment());
      Files.write(
          folder.resolve("client-ca.pem"),
          Pem.encode("CERTIFICATE", owner.state().charter().clientCas().get(0)));
      for (Images.Kind kind : has(Variant.SIM) ? Images.Kind.values() : new Images.Kind[0]) {
        byte[] measurement = Images.in(nativeDir(Variant.SIM)).measurement(kind);
        owner.save(owner.state().approving(List.of(HexFormat.of().formatHex(measurement))));
      }
    }
  }

  private static Path scratchFolder() throws IOException {
    boolean roomy =
        Files.isDirectory(MEMORY) && Files.getFileStore(MEMORY).getUsableSpace() > 6L << 30;
    return roomy ? Files.createTempDirectory(MEMORY, "bench") : Files.createTempDirectory("bench");
  }

  /** A deployment has one history, so each verified ensemble has an owner of its own. */
  Lab verifiedBy(Witnesses witnesses) throws IOException, InterruptedException {
    return new Lab(
        Files.createTempDirectory(folder, "verified"), witnesses.dist, witnesses.initOptions());
  }

  /** P-256 like the enclave's, and in PEM, which stock loads fastest for each connection. */
  private void makeStockCertificate()
      throws IOException, GeneralSecurityException, InterruptedException {
    Path store = folder.resolve("stock.p12");
    String password = HexFormat.of().formatHex(Crypto.random(8));
    run(
        List.of(
            tool("keytool"),
            "-genkeypair",
            "-alias",
            "stock",
            "-keyalg",
            "EC",
            "-groupname",
            "secp256r1",
            "-dname",
            "CN=localhost",
            "-ext",
            "san=dns:localhost,ip:127.0.0.1",
            "-keystore",
            store.toString(),
            "-storepass",
            password));
    KeyStore keys = KeyStore.getInstance(store.toFile(), password.toCharArray());
    String certificate =
        new String(Pem.encode("CERTIFICATE", keys.getCertificate("stock").getEncoded()), UTF_8);
    byte[] key =
        Pem.encode("PRIVATE KEY", keys.getKey("stock", password.toCharArray()).getEncoded());
    Files.writeString(folder.resolve("stock.pem"), new String(key, UTF_8) + certificate);
    Files.writeString(
        client().resolve("ca.pem"), certificate + Files.readString(client().resolve("ca.pem")));
  }

  Path client() {
    return folder.resolve("client");
  }

  boolean isInMemory() {
    return folder.startsWith(MEMORY);
  }

  static boolean has(Variant variant) {
    return variant.isStock() || Files.exists(nativeDir(variant).resolve("platform"));
  }

  static Path nativeDir(Variant variant) {
    return switch (variant) {
      case DELAYED -> MODELS.resolve("delayed");
      case SIM -> MODELS.resolve("sim");
      default -> DIST.resolve("lib/native");
    };
  }

  /** The lines of zoo.cfg in which the variants differ. Clients use {@code port}. */
  List<String> settings(Variant variant, int port) {
    List<String> lines =
        new ArrayList<>(
            List.of("serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory"));
    if (variant.hasTenants()) {
      lines.add("securekeeper.shared=true");
      lines.add("securekeeper.tenantIdleSeconds=" + Tenancy.IDLE_SECONDS);
    }
    if (variant == Variant.PLAIN || variant.hasTenants()) {
      lines.addAll(List.of("clientPortAddress=127.0.0.1", "clientPort=" + port));
      return lines;
    }
    lines.addAll(List.of("secureClientPortAddress=127.0.0.1", "secureClientPort=" + port));
    if (variant.isStock()) {
      lines.add("ssl.sslProvider=" + variant.name());
      lines.add("ssl.keyStore.location=" + folder.resolve("stock.pem"));
      lines.add("ssl.trustStore.location=" + folder.resolve("client-ca.pem"));
    } else {
      lines.add("securekeeper.deployment=" + deployment);
      lines.add(
          "securekeeper.nativeDir="
              + (dist.equals(DIST) ? nativeDir(variant) : dist.resolve("lib/native")));
      lines.add("securekeeper.clientsPerEnclave=" + (variant == Variant.SHARED ? 250 : 1));
      lines.add("securekeeper.shortPath=" + (variant != Variant.LONG_PATH));
    }
    return lines;
  }

  /** Every variant starts through ZooKeeper's main class, with the same flags and libraries. */
  ProcessBuilder server(Variant variant, Path zooCfg) throws IOException {
    String classPath;
    try (Stream<Path> files = Files.list(dist.resolve("lib"))) {
      classPath =
          files
              .map(Path::toString)
              .filter(file -> file.endsWith(".jar"))
              .map(
                  jar ->
                      variant.isStock() && jar.contains("securekeeper-server")
                          ? "build/deps/zookeeper/zookeeper.jar"
                          : jar)
              .collect(Collectors.joining(":"));
    }
    ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(List.of(tool("java"))));
    builder.command().addAll(JVM_FLAGS);
    builder.command().addAll(NETTY_FLAGS);
    builder
        .command()
        .addAll(
            List.of(
                "-cp",
                classPath,
                "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                zooCfg.toString()));
    return hostingEnclaves(builder);
  }

  /** The SGX runtime handles signals that the JVM uses too. */
  static ProcessBuilder hostingEnclaves(ProcessBuilder jvm) {
    jvm.environment().put("LD_PRELOAD", System.getProperty("java.home") + "/lib/libjsig.so");
    return jvm.redirectErrorStream(true);
  }

  void provision(String replicas) throws IOException, InterruptedException {
    asOwner("provision", replicas);
  }

  /** The owner's folder keeps no trace of {@code policy}. */
  void putInForce(@Nullable String policy, String replica)
      throws IOException, GeneralSecurityException, AttestationException {
    try (OwnerFolder owner = OwnerFolder.open(folder.resolve("owner"))) {
      owner.save(withOnlyPolicyChanged(owner.state(), policy));
      Delivery.of(owner, owner.secrets(() -> ""))
          .deliver(Address.parse(replica), Replicas.Replica.NEW);
      owner.save(withOnlyPolicyChanged(owner.state(), null));
    }
  }

  /**
   * As after years of use: 2,000 revocations that still hold, each with its key, and 10,000 rules.
   */
  void age() throws IOException {
    long expiry = Instant.now().plus(Duration.ofDays(365)).getEpochSecond();
    StringBuilder policy = new StringBuilder("/** all: cn(\"bench\")\n");
    for (int i = 1; i < 10_000; i++) {
      policy.append("/teams/team-%d/** all: cn(\"team-%1$d\")\n".formatted(i));
    }
    try (OwnerFolder owner = OwnerFolder.open(folder.resolve("owner"))) {
      OwnerState state = withOnlyPolicyChanged(owner.state(), policy.toString());
      List<Clients.Client> clients = new ArrayList<>(state.clients().all());
      for (int i = 0; i < 2000; i++) {
        String key = HexFormat.of().formatHex(Crypto.random(32));
        clients.add(new Clients.Client("gone-" + i, key, expiry, true));
        state = state.withNewKey();
      }
      owner.save(
          new OwnerState(
              state.charter(),
              state.serverCa(),
              state.keys(),
              new Clients(clients),
              state.replicas(),
              state.journal(),
              state.witnessing()));
    }
  }

  /** Without the new key that a change of policy brings, which would pile up over the runs. */
  private static OwnerState withOnlyPolicyChanged(OwnerState state, @Nullable String policy) {
    Charter charter = state.withPolicy(policy).charter();
    return new OwnerState(
        charter,
        state.serverCa(),
        state.keys(),
        state.clients(),
        state.replicas(),
        state.journal(),
        state.witnessing());
  }

  /** It takes effect when the replicas are provisioned. */
  void setPolicy(String policy) throws IOException, InterruptedException {
    asOwner("policy", "set", Files.writeString(folder.resolve("policy"), policy).toString());
  }

  private void asOwner(String... arguments) throws IOException, InterruptedException {
    run(ownersCommand(arguments));
  }

  List<String> ownersCommand(String... arguments) {
    List<String> command = command(dist, arguments);
    command.addAll(List.of("--owner", folder.resolve("owner").toString()));
    return command;
  }

  /** A securekeeper command, to which more can be added. */
  static List<String> command(String... arguments) {
    return command(DIST, arguments);
  }

  /** The same of another build. */
  static List<String> command(Path dist, String... arguments) {
    List<String> command = new ArrayList<>(List.of(dist.resolve("bin/securekeeper").toString()));
    command.addAll(List.of(arguments));
    return command;
  }

  static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  static String run(List<String> command) throws IOException, InterruptedException {
    return finish(start(command));
  }

  static Process start(List<String> command) throws IOException {
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  /** Returns its output. */
  static String finish(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("A command failed: " + output);
    }
    return output;
  }

  @Override
  public void close() throws IOException {
    SafeFiles.deleteTree(folder);
  }
}
