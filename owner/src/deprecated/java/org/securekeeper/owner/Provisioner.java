package org.securekeeper.owner;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** Brings replicas to the owner's present state. */
@Deprecated
public final class Provisioner {
  /** Hears each replica's outcome. */
  public interface Report {
    void delivered(String replica, Delivery.Receipt receipt);

    void failed(String replica, String why);
  }

  private record Adapter(Report report)
      implements org.securekeeper.owner.internal.provisioning.Provisioner.Report {
    @Override
    public void delivered(
        String replica, org.securekeeper.owner.internal.provisioning.Delivery.Receipt receipt) {
      report.delivered(replica, new Delivery.Receipt(receipt));
    }

    @Override
    public void failed(String replica, String why) {
      report.failed(replica, why);
    }
  }

  private final org.securekeeper.owner.internal.provisioning.Provisioner target;
  private final State state;

  public Provisioner(Delivery delivery, Report report) {
    target =
        new org.securekeeper.owner.internal.provisioning.Provisioner(
            delivery.target(), new Adapter(report));
    state = delivery.owner().state();
  }

  public boolean provision(Collection<String> replicas, boolean onlyIfDue, Duration patience)
      throws IOException {
    return target.provision(replicas, onlyIfDue, patience);
  }

  public List<String> lagging() {
    return state.target().lagging();
  }
}
