package org.securekeeper.bench;

import static org.securekeeper.bench.Variant.DELAYED;
import static org.securekeeper.bench.Variant.JDK;
import static org.securekeeper.bench.Variant.OPENSSL;
import static org.securekeeper.bench.Variant.PLAIN;
import static org.securekeeper.bench.Variant.SECUREKEEPER;
import static org.securekeeper.bench.Variant.SHARED;
import static org.securekeeper.bench.Variant.SIM;
import static org.securekeeper.bench.Variant.VERIFIED;
import static org.securekeeper.bench.Variant.VERIFIED_DISK;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import site.ycsb.WorkloadException;

@Command(
    name = "make bench BENCH=",
    mixinStandardHelpOptions = true,
    description = "Compare SecureKeeper with stock ZooKeeper, and verified with not verified.")
public final class Bench implements Callable<Integer> {
  enum Part {
    CELLS,
    MIXES,
    LATENCY,
    POLICY,
    CONNECTIONS,
    STORMS,
    SCALE,
    QUORUM,
    YCSB,
    FAILOVER,
    MIGRATION,
    VERIFIED_CELLS,
    VERIFIED_WRITE,
    VERIFIED_YCSB,
    VERIFIED_INDEX,
    VERIFIED_MILLION,
    /** Stands for the five before it. */
    VERIFIED,
    ARCHIVE_WRITES,
    ARCHIVE_MARKS,
    ARCHIVE_LARGE,
    /** Stands for the three before it. */
    ARCHIVE,
    TENANT_CELLS,
    TENANT_VERIFIED,
    TENANT_MANY,
    TENANT_FLOOD,
    /** Stands for the four before it. */
    TENANTS,
    KEY_SERVICE,
    /** Only if it is asked for. */
    SOAK
  }

  @Option(
      names = "--quick",
      description = "The twelve cells on one replica, and the verified parts, briefly.")
  boolean quick;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description = "Of ${COMPLETION-CANDIDATES}.")
  List<Part> parts = new ArrayList<>();

  @Option(
      names = "--servers",
      split = ",",
      paramLabel = "SERVER",
      description = "Of ${COMPLETION-CANDIDATES}.")
  List<Variant> variants = new ArrayList<>();

  @Option(
      names = "--cells",
      defaultValue = ".*",
      paramLabel = "REGEX",
      description = "Only the cells whose whole name matches, such as 'GET.*'.")
  Pattern cells;

  @Option(names = "--seconds", description = "Of one measurement.")
  @Nullable Double seconds;

  @Option(names = "--rounds")
  @Nullable Integer rounds;

  @Option(names = "--out", defaultValue = "build/bench/results", paramLabel = "DIR")
  Path out;

  @Option(
      names = "--disk",
      defaultValue = "build/bench",
      paramLabel = "DIR",
      description = "A folder on the disk that a lone write's witness syncs to.")
  Path disk;

  @Option(
      names = "--without-archive",
      paramLabel = "DIST",
      description = "The dist/ of a build that keeps no archive, for archive_writes.")
  @Nullable Path withoutArchive;

  @Option(names = "--profile", description = "Sample the servers with perf, into profile.md.")
  boolean profile;

  @Option(
      names = "--connect",
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Drive this ensemble, under " + Run.ROOT + ", and start none.")
  List<String> elsewhere = new ArrayList<>();

  @Option(
      names = "--client",
      paramLabel = "DIR",
      description = "The client's folder for --connect.")
  @Nullable Path client;

  private final Results results = new Results();

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call()
      throws IOException,
          GeneralSecurityException,
          InterruptedException,
          KeeperException,
          WorkloadException {
    if (elsewhere.isEmpty() != (client == null)) {
      System.err.println("--connect and --client go together.");
      return 2;
    }
    if (parts.isEmpty()) {
      parts.addAll(
          quick
              ? List.of(Part.CELLS, Part.VERIFIED, Part.ARCHIVE)
              : EnumSet.range(Part.CELLS, Part.KEY_SERVICE));
    }
    if (parts.contains(Part.VERIFIED)) {
      parts.addAll(EnumSet.range(Part.VERIFIED_CELLS, Part.VERIFIED_MILLION));
    }
    if (parts.contains(Part.ARCHIVE)) {
      parts.addAll(EnumSet.range(Part.ARCHIVE_WRITES, Part.ARCHIVE_LARGE));
    }
    if (parts.contains(Part.TENANTS)) {
      parts.addAll(EnumSet.range(Part.TENANT_CELLS, Part.TENANT_FLOOD));
    }
    if (withoutArchive == null) {
      parts.removeIf(Part.ARCHIVE_WRITES::equals);
    }
    if (profile) {
      Files.writeString(Files.createDirectories(out).resolve(Profile.FILE), "");
    }
    String conditions = "The run failed. These are its figures until then.";
    try {
      conditions = client == null ? measureHere() : measureElsewhere(client);
    } finally {
      System.out.println(new Report(results, conditions).write(out));
      System.out.println("Tables, JSON and charts are in " + out + ".");
    }
    return Soak.hasGrown(results) ? 1 : 0;
  }

  private Run run(Generator generator) {
    return new Run(
        generator,
        results,
        seconds != null ? seconds : 0.2,
        rounds != null ? rounds : quick ? 5 : 12,
        quick ? 5 : 12,
        quick,
        System.nanoTime());
  }

  @SuppressWarnings("try") // closing a ZooKeeper can be interrupted, as this method declares
  private String measureElsewhere(Path folder)
      throws IOException, InterruptedException, KeeperException, WorkloadException {
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (String text : elsewhere) {
      Address address = Address.parse(text);
      addresses.add(new InetSocketAddress(address.host(), address.port()));
    }
    try (Generator generator = new Generator();
        Target target = new Target(addresses, folder);
        ZooKeeper janitor = JavaClient.connect(target, target.connectString())) {
      if (janitor.exists(Run.ROOT, false) != null) {
        throw new IOException(Run.ROOT + " exists. Delete it, if no other run is using it.");
      }
      Run run = run(generator);
      try {
        Operations operations = new Operations(run);
        operations.prepare(target);
        if (parts.contains(Part.CELLS)) {
          new Cells(run, cells).measure(Cells.section(addresses.size()), List.of(target));
        }
        if (parts.contains(Part.MIXES)) {
          operations.mixes(List.of(target));
        }
        if (parts.contains(Part.YCSB)) {
          new Ycsb(run).measure(Ycsb.SECTION, List.of(target), Ycsb.Mix.values());
        }
      } finally {
        ZKUtil.deleteRecursive(janitor, Run.ROOT, 1000);
      }
      return "Against " + target.connectString() + ". " + method(run);
    }
  }

  private String measureHere()
      throws IOException,
          GeneralSecurityException,
          InterruptedException,
          KeeperException,
          WorkloadException {
    try (Lab lab = new Lab();
        Generator generator = new Generator()) {
      Run run = run(generator);
      oneReplica(lab, run);
      scale(lab, run);
      if (parts.contains(Part.CONNECTIONS)) {
        aged();
      }
      threeReplicas(lab, run);
      try (Fleet fleet = fleet(lab, run, 3, List.of(Part.MIGRATION), OPENSSL)) {
        for (Target stock : fleet.targets()) {
          new Outage(lab, run.ofLongRounds()).measure(stock);
        }
      }
      verified(lab, run);
      archive(lab, run);
      tenants(lab, run);
      try (Fleet fleet = fleet(lab, run, 3, List.of(Part.KEY_SERVICE), VERIFIED)) {
        for (Target target : fleet.targets()) {
          new LostKeys(run, target).measure();
        }
      }
      try (Fleet fleet = fleet(lab, run, 1, List.of(Part.SOAK), SECUREKEEPER)) {
        for (Target target : fleet.targets()) {
          new Soak(run).measure(target);
        }
      }
      String cpu =
          Files.readString(Path.of("/proc/cpuinfo"))
              .replaceAll("(?s).*?model name\\s*: ([^\n]*).*", "$1");
      return "%s, %d cores for servers and clients together; JDK %s with %s; data %s. %s"
          .formatted(
              cpu,
              Runtime.getRuntime().availableProcessors(),
              Runtime.version(),
              String.join(" ", Lab.JVM_FLAGS),
              lab.isInMemory() ? "in memory" : "on disk, not synced",
              method(run));
    }
  }

  private static String method(Run run) {
    return ("%d paired rounds of %s s. A figure is their median, and ± half their range. A ratio is"
            + " the geometric mean of the rounds' ratios, with its 95%% confidence interval.")
        .formatted(run.rounds(), run.seconds());
  }

  private void oneReplica(Lab lab, Run run)
      throws IOException, InterruptedException, KeeperException {
    try (Fleet fleet =
        fleet(
            lab,
            run,
            1,
            List.of(Part.CELLS, Part.MIXES, Part.LATENCY),
            PLAIN,
            JDK,
            OPENSSL,
            SECUREKEEPER,
            Variant.LONG_PATH,
            DELAYED,
            SIM)) {
      Operations operations = new Operations(run);
      if (parts.contains(Part.CELLS)) {
        new Cells(run, cells).measure(Cells.section(1), fleet.targets());
      } else {
        operations.warm(fleet.targets());
      }
      if (parts.contains(Part.LATENCY)) {
        operations.latency(fleet.of(JDK, OPENSSL, SECUREKEEPER));
      }
      if (parts.contains(Part.MIXES)) {
        operations.mixes(fleet.of(PLAIN, JDK, OPENSSL, SECUREKEEPER));
      }
    }
  }

  private void scale(Lab lab, Run run) throws IOException, InterruptedException, KeeperException {
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.POLICY), SECUREKEEPER)) {
      for (Target target : fleet.targets()) {
        new PolicyCost(lab, run).measure(target);
      }
    }
    try (Fleet fleet =
        fleet(lab, run, 1, List.of(Part.CONNECTIONS), JDK, OPENSSL, SECUREKEEPER, SHARED)) {
      new Scale(run).connections(fleet.targets(), Scale.CONNECTION);
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.STORMS), JDK, OPENSSL, SECUREKEEPER);
        Generator bystander = new Generator()) {
      new Storms(run.ofLongRounds(), bystander).measure(fleet.targets());
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.SCALE), OPENSSL, SECUREKEEPER)) {
      new Scale(run).children(fleet.targets());
      new Scale(run).nodes(fleet.targets());
    }
  }

  private void aged() throws IOException, GeneralSecurityException, InterruptedException {
    try (Lab lab = new Lab();
        Generator generator = new Generator()) {
      lab.age();
      Run run = run(generator);
      try (Fleet fleet = fleet(lab, run, 1, List.of(Part.CONNECTIONS), SECUREKEEPER)) {
        new Scale(run).connections(fleet.targets(), Scale.GROWN);
      }
    }
  }

  private void threeReplicas(Lab lab, Run run)
      throws IOException, InterruptedException, KeeperException, WorkloadException {
    try (Fleet fleet =
        fleet(
            lab,
            run,
            3,
            List.of(Part.QUORUM, Part.YCSB, Part.FAILOVER),
            JDK,
            OPENSSL,
            SECUREKEEPER)) {
      if (parts.contains(Part.QUORUM)) {
        new Cells(run, cells).measure(Cells.section(3), fleet.targets());
      }
      if (parts.contains(Part.YCSB)) {
        new Ycsb(run).measure(Ycsb.SECTION, fleet.targets(), Ycsb.Mix.values());
      }
      for (Target target :
          parts.contains(Part.FAILOVER) ? fleet.of(OPENSSL, SECUREKEEPER) : List.<Target>of()) {
        new Failover(run).measure(target);
      }
    }
  }

  private void verified(Lab lab, Run run)
      throws IOException, InterruptedException, KeeperException, WorkloadException {
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.VERIFIED_CELLS), SECUREKEEPER, VERIFIED)) {
      new Cells(run, cells).measure(Cells.VERIFIED, fleet.targets());
    }
    try (Fleet fleet =
        fleet(lab, run, 1, List.of(Part.VERIFIED_WRITE), SECUREKEEPER, VERIFIED, VERIFIED_DISK)) {
      new LoneWrite(run).measure(fleet.targets());
    }
    try (Fleet fleet = fleet(lab, run, 3, List.of(Part.VERIFIED_YCSB), SECUREKEEPER, VERIFIED)) {
      new Operations(run).warm(fleet.targets());
      new Ycsb(run.withSecondsTimes(quick ? 1 : 4))
          .measure(Ycsb.VERIFIED, fleet.targets(), Ycsb.Mix.A, Ycsb.Mix.B);
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.VERIFIED_INDEX), VERIFIED)) {
      for (Target target : fleet.targets()) {
        new LedgerSize(run).measure(target);
      }
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.VERIFIED_MILLION), SECUREKEEPER, VERIFIED)) {
      new LargeTree(run.ofLongRounds()).measure(fleet.targets());
    }
  }

  private void archive(Lab lab, Run run) throws IOException, InterruptedException, KeeperException {
    try (Fleet fleet =
        fleet(lab, run, 1, List.of(Part.ARCHIVE_WRITES), Variant.WITHOUT_ARCHIVE, VERIFIED)) {
      new Cells(run, only("SET|CREATE|DELETE")).measure(Cells.ARCHIVE, fleet.targets());
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.ARCHIVE_MARKS), VERIFIED, Variant.MARKED)) {
      new Cells(run, only("SET|GET")).measure(Cells.MARKED, fleet.targets());
    }
    try (Fleet fleet = fleet(lab, run, 1, List.of(Part.ARCHIVE_LARGE), VERIFIED)) {
      for (Target target : fleet.targets()) {
        new LargeArchive(run).measure(target);
      }
    }
  }

  private void tenants(Lab lab, Run run)
      throws IOException, GeneralSecurityException, InterruptedException, KeeperException {
    try (Fleet fleet =
        fleet(lab, run, 1, List.of(Part.TENANT_CELLS), SECUREKEEPER, Variant.TENANT)) {
      new Cells(run, cells).measure(Cells.TENANT, fleet.targets());
      for (Target target : fleet.of(Variant.TENANT)) {
        new LedgerSize(run).countLines(target);
      }
    }
    try (Fleet fleet =
        fleet(lab, run, 1, List.of(Part.TENANT_VERIFIED), VERIFIED, Variant.VERIFIED_TENANT)) {
      new Cells(run, cells).measure(Cells.VERIFIED_TENANT, fleet.targets());
      for (Target target : fleet.of(Variant.VERIFIED_TENANT)) {
        new ManyTenants(run).weighVerified(target);
      }
    }
    try (Fleet fleet =
            fleet(
                lab,
                run,
                1,
                List.of(Part.TENANT_MANY, Part.TENANT_FLOOD),
                Variant.TENANT,
                Variant.TENANTS);
        Generator flooder = new Generator()) {
      for (Target target : fleet.of(Variant.TENANTS)) {
        new ManyTenants(run).fill(target);
      }
      if (parts.contains(Part.TENANT_MANY)) {
        new ManyTenants(run).restart(fleet.targets());
        new Cells(run, cells).measure(Cells.TENANTS, fleet.targets(), ManyTenants.BUSY);
      } else {
        new Operations(run).warm(fleet.of(Variant.TENANTS));
      }
      for (Target target :
          parts.contains(Part.TENANT_FLOOD) ? fleet.of(Variant.TENANTS) : List.<Target>of()) {
        new Flood(run, flooder).measure(target);
      }
    }
  }

  /** The chosen cells that start with one of these. */
  private Pattern only(String operations) {
    return Pattern.compile("(?=" + operations + ")(?:" + cells + ")");
  }

  /** Empty unless one of the parts that need it was asked for. */
  private Fleet fleet(Lab lab, Run run, int replicas, List<Part> neededBy, Variant... wanted)
      throws IOException, InterruptedException {
    Fleet fleet = new Fleet(new ArrayList<>());
    for (Variant variant : neededBy.stream().anyMatch(parts::contains) ? wanted : new Variant[0]) {
      if (Lab.has(variant) && (variants.isEmpty() || variants.contains(variant))) {
        run.progress("starting " + variant.label);
        Witnesses witnesses =
            variant.isVerified()
                ? new Witnesses(
                    variant == VERIFIED_DISK ? disk : lab.folder,
                    replicas,
                    variant == Variant.WITHOUT_ARCHIVE
                        ? Objects.requireNonNull(withoutArchive).toAbsolutePath()
                        : Lab.DIST)
                : null;
        Profile samples = new Profile(profile ? out : null, variant);
        Target target = new Target(lab, variant, replicas, witnesses, samples);
        fleet.targets().add(target);
        target.awaitServing(run.generator());
        if (variant.hasTenants()) {
          target.busy.add(new Tenancy(target).admit("first", target.lab()));
        }
        new Operations(run).prepare(target);
      }
    }
    return fleet;
  }

  private record Fleet(List<Target> targets) implements AutoCloseable {
    List<Target> of(Variant... variants) {
      return targets.stream().filter(target -> List.of(variants).contains(target.variant)).toList();
    }

    @Override
    public void close() throws IOException {
      for (Target target : targets) {
        target.close();
      }
    }
  }
}
