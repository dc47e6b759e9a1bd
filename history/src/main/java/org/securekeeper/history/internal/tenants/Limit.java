package org.securekeeper.history.internal.tenants;

import java.util.Locale;
import org.securekeeper.history.internal.ledger.Records;

/** What a provider bounds for each tenant. Their order is part of the stored format. */
public enum Limit {
  /** In its tree. */
  NODES(100_000, Records.NODES_MAX),
  /** Of the paths, values and ACLs in its tree, as they are stored. */
  BYTES(256L << 20, 1L << 40),
  /** On each replica. */
  CONNECTIONS(1000, 1 << 20),
  /** On each replica. */
  WATCHES(100_000, 1 << 30),
  /** In flight on each replica. */
  REQUESTS(1000, 1 << 20),
  /** Requests a second on each replica. */
  RATE(1_000_000_000, 1_000_000_000),
  /** The bytes of a verified tenant's archive. */
  ARCHIVE(10L << 30, 1L << 50);

  /** ZooKeeper compares each entry of an ACL with each other, while all tenants wait. */
  public static final int ACL_ENTRIES_MAX = 1000;

  private final long byDefault;
  private final long most;

  Limit(long byDefault, long most) {
    this.byDefault = byDefault;
    this.most = most;
  }

  public long byDefault() {
    return byDefault;
  }

  /** The least is 1. */
  public long most() {
    return most;
  }

  /** As in options, metrics and messages. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
