package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Duration;

/** The key service's dealings with the witnesses, which may take long. It is for one thread. */
public final class Chores {
  private static final Duration BETWEEN_RETENTIONS = Duration.ofMinutes(10);

  private final Provisioner.Report report;
  private long retentionDue = System.nanoTime();

  public Chores(Provisioner.Report report) {
    this.report = report;
  }

  /** It sends no bundle. */
  public void run(Delivery delivery) throws IOException {
    Provisioner provisioner = new Provisioner(delivery, report);
    provisioner.seedWitnesses();
    provisioner.raiseFloorIfDue();
    if (System.nanoTime() - retentionDue >= 0) {
      retentionDue = System.nanoTime() + BETWEEN_RETENTIONS.toNanos();
      provisioner.advanceRetention();
    }
  }
}
