package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The key service's dealings with the witnesses, which may take long. It is for one thread. */
public final class Chores {
  private static final Duration BETWEEN_RETENTIONS = Duration.ofMinutes(10);

  private final Provisioner.Report report;
  private long retentionDue = System.nanoTime();

  public Chores(Provisioner.Report report) {
    this.report = report;
  }

  /** It sends no bundle. Returns a sentence for each thing that is left undone. */
  public List<String> run(Delivery delivery) throws IOException {
    Provisioner provisioner = new Provisioner(delivery, report);
    List<String> undone = new ArrayList<>();
    if (!provisioner.seedWitnesses()) {
      undone.add("A witness is not in the present term yet.");
    }
    if (!provisioner.raiseFloorIfDue()) {
      undone.add("The floor is not raised yet.");
    }
    if (System.nanoTime() - retentionDue >= 0) {
      retentionDue = System.nanoTime() + BETWEEN_RETENTIONS.toNanos();
      provisioner.advanceRetention();
    }
    return undone;
  }
}
