package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.securekeeper.client.Receipt;
import org.securekeeper.client.TrustedWitnesses;

/** Receipts and an audit, from an archive of ten million entries. */
record LargeArchive(Run run) {
  static final String SECTION = "Verified, a large archive";
  static final String FETCH = "ms to fetch a receipt";
  static final String VERIFY = "ms to verify it";
  static final String FRESH = "ms to fetch that of a write just made";
  static final String AUDIT = "entries/s of an audit";
  static final String BYTES = "bytes an entry";
  static final String MEDIAN = "median";
  static final String P99 = "p99";

  /** An audit that fails in so small a heap has grown with the log. */
  static final String HEAP = "-Xmx48m";

  private static final int CLIENTS = 4;
  private static final int BATCH = 250_000;
  private static final int SAMPLES = 1000;

  @SuppressWarnings("try") // closing a ZooKeeper can be interrupted, as this method declares
  void measure(Target target) throws IOException, InterruptedException, KeeperException {
    int entries = run.quick() ? BATCH : 10_000_000;
    try (ZooKeeper zk = JavaClient.connect(target, target.connectString())) {
      long first;
      try (Generator.Clients clients = run.generator().connect(target, CLIENTS)) {
        first = write(zk);
        for (int made = 0; made < entries; made += BATCH) {
          run.progress("%,d entries".formatted(made));
          clients.times(
              client -> BATCH / CLIENTS,
              Operations.IN_FLIGHT,
              (out, client, n) -> Requests.set(out, Operations.HOMES.get(client), 16));
          target.purge();
        }
      }
      receipts(target, zk, first, entries);
    }
    audit(target, entries);
  }

  private static long write(ZooKeeper zk) throws KeeperException, InterruptedException {
    return zk.setData(Operations.HOMES.get(0), new byte[1], -1).getMzxid();
  }

  /** The first half of the samples warms the JVMs up. */
  private void receipts(Target target, ZooKeeper zk, long first, int entries)
      throws IOException, KeeperException, InterruptedException {
    TrustedWitnesses witnesses = TrustedWitnesses.load(target.client.resolve("witnesses.txt"));
    Map<String, List<Long>> nanos = new LinkedHashMap<>();
    Random random = new Random(1);
    for (int i = 0; i < 2 * SAMPLES; i++) {
      long zxid = first + 1 + random.nextInt(entries);
      long fresh = write(zk);
      long written = System.nanoTime();
      Receipt.fetch(zk, fresh);
      long start = System.nanoTime();
      byte[] receipt = Receipt.fetch(zk, zxid);
      long fetched = System.nanoTime();
      verify(receipt, witnesses, zxid);
      Map.of(FETCH, fetched - start, VERIFY, System.nanoTime() - fetched, FRESH, start - written)
          .forEach(
              (name, took) -> nanos.computeIfAbsent(name, same -> new ArrayList<>()).add(took));
    }
    nanos.forEach(
        (name, all) -> {
          List<Long> sorted = all.stream().skip(SAMPLES).sorted().toList();
          run.results()
              .add(SECTION, MEDIAN, target.variant, Map.of(name, sorted.get(SAMPLES / 2) / 1e6));
          run.results()
              .add(
                  SECTION, P99, target.variant, Map.of(name, sorted.get(SAMPLES * 99 / 100) / 1e6));
        });
  }

  private static void verify(byte[] receipt, TrustedWitnesses witnesses, long zxid)
      throws IOException {
    try {
      if (Receipt.verify(receipt, witnesses).zxid() != zxid) {
        throw new IOException("A receipt is of another write.");
      }
    } catch (GeneralSecurityException e) {
      throw new IOException("A receipt is not valid.", e);
    }
  }

  /** From the command's start to its end, with every event printed. */
  private void audit(Target target, int entries) throws IOException, InterruptedException {
    for (List<String> form : List.of(List.of("audit"), List.of("audit", "--json"))) {
      run.progress(String.join(" ", form));
      List<String> command = target.lab().ownersCommand(form.toArray(String[]::new));
      command.addAll(List.of("--from", target.dataDir(0).toString()));
      ProcessBuilder builder =
          new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
      builder.environment().put("SECUREKEEPER_JVM_FLAGS", HEAP);
      long start = System.nanoTime();
      if (builder.redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor() != 0) {
        throw new IOException("The audit has failed.");
      }
      double rate = entries / ((System.nanoTime() - start) / 1e9);
      run.results().add(SECTION, String.join(" ", form), target.variant, Map.of(AUDIT, rate));
    }
    try (Stream<Path> files = Files.walk(target.dataDir(0).resolve("archive"))) {
      double bytes = files.mapToLong(file -> file.toFile().length()).sum();
      run.results().add(SECTION, "on disk", target.variant, Map.of(BYTES, bytes / entries));
    }
  }
}
