package org.securekeeper.host.internal.enclave;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.host.internal.LoopbackDeployment;
import org.securekeeper.host.internal.enclave.EntryPool.EnclaveLease;
import org.securekeeper.jni.Frame;
import org.securekeeper.jni.Refusal;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;

class EntryPoolTest {
  private static byte[] sealed;

  private final List<Fault> evictions = new ArrayList<>();

  @BeforeAll
  static void seal(@TempDir Path folder) throws Exception {
    try (var replica = new LoopbackDeployment(folder)) {
      sealed = replica.provision().bundles().get(EnclaveKind.ENTRY);
    }
  }

  private static EntryPool pool(int clientsPerEnclave, int maxEnclaves) {
    var limits = new PoolLimits(clientsPerEnclave, 1, maxEnclaves, 8);
    return new EntryPool(LoopbackDeployment.ENCLAVES, limits, Runnable::run, sealed);
  }

  private EnclaveLease established(EntryPool pool) throws IOException {
    EnclaveLease lease = pool.lease(evictions::add);
    lease.expectCertificate();
    lease.endHandshake();
    return lease;
  }

  @Test
  void anEnclaveFillsUpBeforeTheNextIsUsed() throws Exception {
    EntryPool pool = pool(2, 4);
    assertThat(List.of(established(pool), established(pool), established(pool)))
        .extracting(EnclaveLease::handle)
        .containsExactly(0, 1, 0);
    assertThat(pool.inUse()).isEqualTo(2);
  }

  @Test
  void aFullPoolNamesItsLimitUntilAClientLeaves() throws Exception {
    EntryPool pool = pool(1, 2);
    EnclaveLease leaving = established(pool);
    established(pool);
    assertThatThrownBy(() -> established(pool))
        .isInstanceOf(NoEnclaveException.class)
        .hasMessageContaining("securekeeper.maxEnclaves");

    leaving.release(false);
    assertThat(pool.inUse()).isOne();
    established(pool);
    assertThat(evictions).isEmpty();
  }

  @Test
  void aReleasedLeaseCannotTouchTheNextClientInItsPlace() throws Exception {
    EntryPool pool = pool(1, 1);
    EnclaveLease old = established(pool);
    old.release(false);
    assertThat(established(pool).handle()).isEqualTo(old.handle());

    long crossings = LoopbackDeployment.ENCLAVES.platform().crossings();
    ByteBuf close = Frame.begin(Unpooled.directBuffer(), FrameType.CLOSE, old.handle(), 0);
    old.exchange(close, 64);
    old.release(true);
    assertThat(LoopbackDeployment.ENCLAVES.platform().crossings()).isEqualTo(crossings);
    assertThat(pool.inUse()).isOne();
  }

  @Test
  void anEnclaveThatRefusesTheNewBundleServesNobodyUnderTheOld() throws Exception {
    EntryPool pool = pool(1, 4);
    established(pool);
    byte[] damaged = sealed.clone();
    damaged[damaged.length - 1] ^= 1;

    pool.load(damaged);
    assertThat(evictions)
        .extracting(Fault::kind)
        .singleElement()
        .isEqualTo(Fault.Host.ENCLAVE_LOST);
    assertThatThrownBy(() -> established(pool)).isInstanceOf(Refusal.class);
  }
}
