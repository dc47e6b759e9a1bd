package org.securekeeper.host;

/** Counts batches of replies. */
@Deprecated
public final class Metrics {
  private final org.securekeeper.host.internal.enclave.Metrics target;

  public Metrics() {
    this(new org.securekeeper.host.internal.enclave.Metrics());
  }

  Metrics(org.securekeeper.host.internal.enclave.Metrics target) {
    this.target = target;
  }

  public void countBatch(int size) {
    target.countBatch(size);
  }
}
