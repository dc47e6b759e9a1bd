package org.securekeeper.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's core workloads, driven from this JVM so that its compiler stays warm between rounds. */
final class Ycsb {
  static final String SECTION = "YCSB";
  static final String VERIFIED = "Verified, YCSB on three replicas";

  /** The shares of each kind of operation, as YCSB defines its workloads. */
  enum Mix {
    A(0.5, "update", "zipfian"),
    B(0.95, "update", "zipfian"),
    C(1, "update", "zipfian"),
    D(0.95, "insert", "latest"),
    F(0.5, "readmodifywrite", "zipfian");

    final double reads;
    final String others;
    final String distribution;

    Mix(double reads, String others, String distribution) {
      this.reads = reads;
      this.others = others;
      this.distribution = distribution;
    }
  }

  private record Table(Target target, Mix mix) {}

  private static final int THREADS = 18;
  private static final int RECORDS = 1000;

  private final Run run;
  private final Map<Target, List<ZooKeeper>> clients = new HashMap<>();
  private final Map<Table, CoreWorkload> workloads = new HashMap<>();

  Ycsb(Run run) {
    this.run = run;
  }

  void measure(String section, List<Target> targets, Mix... mixes)
      throws IOException, InterruptedException, KeeperException, WorkloadException {
    Measurements.setProperties(new Properties());
    for (Target target : targets) {
      List<ZooKeeper> sessions = new ArrayList<>();
      List<String> replicas = List.of(target.connectString().split(","));
      for (int i = 0; i < THREADS; i++) {
        sessions.add(JavaClient.connect(target, replicas.get(i % replicas.size())));
      }
      clients.put(target, sessions);
      for (Mix mix : mixes) {
        workloads.put(new Table(target, mix), load(sessions.get(0), mix));
      }
    }
    run.interleave(
        section, targets, run.warmUps(), Arrays.stream(mixes).map(this::measurement).toList());
    for (ZooKeeper zk : clients.values().stream().flatMap(List::stream).toList()) {
      zk.close();
    }
  }

  private static CoreWorkload load(ZooKeeper zk, Mix mix)
      throws InterruptedException, KeeperException, WorkloadException {
    Properties properties = new Properties();
    properties.put(
        "table",
        zk.create(Run.ROOT + "/" + mix, null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT));
    properties.put("recordcount", String.valueOf(RECORDS));
    properties.put("operationcount", "0");
    properties.put("requestdistribution", mix.distribution);
    properties.put("readproportion", String.valueOf(mix.reads));
    properties.put("updateproportion", "0");
    properties.put(mix.others + "proportion", String.valueOf(1 - mix.reads));
    CoreWorkload workload = new CoreWorkload();
    workload.init(properties);
    for (int i = 0; i < RECORDS; i++) {
      workload.doInsert(new YcsbBinding(zk), null);
    }
    return workload;
  }

  private Run.Measurement measurement(Mix mix) {
    return (target, notes) -> {
      CoreWorkload workload = Objects.requireNonNull(workloads.get(new Table(target, mix)));
      Histogram latencies = new ConcurrentHistogram(3);
      var meter = new Meter(target);
      long deadline = System.nanoTime() + (long) (2 * run.seconds() * 1e9);
      Objects.requireNonNull(clients.get(target)).stream()
          .map(
              zk ->
                  CompletableFuture.runAsync(
                      () -> work(workload, zk, deadline, latencies),
                      task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      notes.add(mix.name(), meter.figures(latencies));
    };
  }

  private static void work(
      CoreWorkload workload, ZooKeeper zk, long deadline, Histogram latencies) {
    YcsbBinding binding = new YcsbBinding(zk);
    for (long start = System.nanoTime(); start - deadline < 0; start = System.nanoTime()) {
      workload.doTransaction(binding, null);
      latencies.recordValue(System.nanoTime() - start);
    }
  }
}
