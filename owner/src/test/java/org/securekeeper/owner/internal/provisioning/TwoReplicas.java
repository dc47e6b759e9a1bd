package org.securekeeper.owner.internal.provisioning;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.owner.internal.MemoryOwner;

/** An owner who knows two fake replicas, and has provisioned neither. */
abstract class TwoReplicas implements Provisioner.Report {
  final List<String> failures = new ArrayList<>();
  final List<String> pins = new ArrayList<>();
  MemoryOwner owner;
  FakeReplica first;
  FakeReplica second;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    owner = new MemoryOwner(folder);
    first = new FakeReplica();
    second = new FakeReplica();
    owner.save(owner.state().admitting(List.of(first.address(), second.address()), List.of()));
  }

  @AfterEach
  void stop() throws Exception {
    first.close();
    second.close();
  }

  @Override
  public void delivered(String replica, Delivery.Receipt receipt) {}

  @Override
  public void failed(String replica, String why) {
    failures.add(why);
  }

  @Override
  public void pinned(String replica, String machine, boolean hadAnother) {
    pins.add(machine);
  }

  boolean provision(MemoryOwner by, FakeReplica... replicas) throws IOException {
    return provision(Delivery.of(by, by.secrets), false, replicas);
  }

  boolean provision(Delivery delivery, boolean onlyIfDue, FakeReplica... replicas)
      throws IOException {
    failures.clear();
    return new Provisioner(delivery, this)
        .provision(
            Stream.of(replicas).map(FakeReplica::address).toList(), onlyIfDue, Duration.ZERO);
  }
}
