package org.securekeeper.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * How soon a key service serves a replica that has lost its sealed file. It shares the target's
 * folder.
 */
record LostKeys(Run run, Target target) {
  static final String SECTION = "A replica that has lost its sealed file";
  static final String KEYED = "s from waiting for keys to having them";
  static final String SERVING = "s from its launch to serving";

  private static final int INTERVAL_MILLIS = 2000;

  void measure() throws IOException, InterruptedException {
    run.progress(SECTION);
    Process service = serve();
    try {
      rounds("all else runs", true);
      Process witness = Objects.requireNonNull(target.witnesses).processes().get(0);
      for (Process frozen : List.of(target.process(1), witness)) {
        Lab.run(List.of("sh", "-c", "kill -STOP " + frozen.pid()));
      }
      rounds("another replica and a witness hang", false);
    } finally {
      service.destroyForcibly().onExit().join();
    }
  }

  private Process serve() throws IOException, InterruptedException {
    Lab lab = target.lab();
    String member = lab.folder.resolve("member").toString();
    String own = lab.folder.resolve("service").toString();
    Lab.run(Lab.command("member", "new", "member", "--out", member, "--no-passphrase"));
    Lab.run(Lab.command("service", "new", "service", "--out", own, "--no-passphrase"));
    Lab.run(lab.ownersCommand("share", "--threshold", "1", member + "/member.pem"));
    String address = "127.0.0.1:" + Target.freePorts(1).get(0);
    Lab.run(lab.ownersCommand("service", "add", own + "/service.pem", address, "--as", member));
    Path log = lab.folder.resolve("service.log");
    Process service =
        new ProcessBuilder(lab.ownersCommand("serve", "--dir", own))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(service::destroyForcibly));
    Target.awaitLog(service, log, "listening: ");
    Lab.run(lab.ownersCommand("unseal", "--as", member));
    Target.awaitLog(service, log, "The witnesses report floor");
    return service;
  }

  /** A hanging peer delays ZooKeeper's own election, so then only the keys are timed. */
  private void rounds(String row, boolean untilServing) throws IOException, InterruptedException {
    Path log = target.zooCfg(0).resolveSibling("log");
    for (int round = 0; round < run.rounds(); round++) {
      target.kill(0);
      Files.delete(target.keyDir(0).resolve("keys.sealed"));
      TimeUnit.MILLISECONDS.sleep(
          ThreadLocalRandom.current().nextInt(2 * INTERVAL_MILLIS)); // or it would keep step
      long launched = System.nanoTime();
      target.restart(0);
      Target.awaitLog(target.process(0), log, "Waiting for keys");
      long waiting = System.nanoTime();
      Target.awaitLog(target.process(0), log, " is in force");
      note(row, KEYED, waiting);
      if (untilServing) {
        target.awaitServing(run.generator());
        note(row, SERVING, launched);
      }
    }
  }

  private void note(String row, String metric, long since) {
    run.results()
        .add(SECTION, row, target.variant, Map.of(metric, (System.nanoTime() - since) / 1e9));
  }
}
