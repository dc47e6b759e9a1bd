package org.securekeeper.host.internal.tenants;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

/** The clock is the test's own, and passes the point where a long overflows. */
class FairRateTest {
  private static final long STEP = 10_000;
  private static final int UNHELD = (int) (SECONDS.toNanos(1) / STEP);
  private static final LongConsumer NOBODY = time -> {};

  private long now = Long.MAX_VALUE - SECONDS.toNanos(2);
  private final FairRate rate = new FairRate(1000);
  private final FairRate.Account red = rate.open(now);
  private final FairRate.Account blue = rate.open(now);

  /** How many requests one connection gets through in a second, while another tenant acts. */
  private int flood(FairRate.Account tenant, long bytes, LongConsumer other) {
    int requests = 0;
    long next = now;
    for (int step = 0; step < UNHELD; step++, now += STEP) {
      other.accept(now);
      if (now - next >= 0) {
        next = now + tenant.request(bytes, now);
        requests++;
      }
    }
    return requests;
  }

  @Test
  void aTenantIsHeldBackOnlyWhileAModestOneIsAtWork() {
    assertThat(flood(red, 0, NOBODY)).isEqualTo(UNHELD);
    assertThat(blue.request(0, now)).isZero();
    for (int second = 0; second < 5; second++) {
      assertThat(flood(red, 0, NOBODY)).isBetween(999, 1002);
    }
    assertThat(flood(red, 0, NOBODY)).isGreaterThan(UNHELD * 99 / 100);
  }

  @Test
  void pingsHoldNobodyBackButAFloodOfThemIsHeld() {
    blue.ping(0, now);
    assertThat(flood(red, 0, NOBODY)).isEqualTo(UNHELD);
    blue.request(0, now);
    assertThat(red.ping(0, now)).isPositive();
  }

  @Test
  void twoFloodsDoNotHoldEachOtherBackEvenAfterAGap() {
    LongConsumer blues = time -> blue.request(0, time);
    assertThat(flood(red, 0, blues)).isGreaterThan(UNHELD * 99 / 100);
    now += MILLISECONDS.toNanos(100);
    blue.request(0, now);
    assertThat(flood(red, 0, NOBODY)).isEqualTo(UNHELD);
  }

  @Test
  void largeRequestsCountForMoreButNoPauseEndsASession() {
    blue.request(0, now);
    assertThat(flood(red, 9 * FairRate.BYTES_A_REQUEST, NOBODY)).isBetween(100, 103);
    for (int connection = 0; connection < 1000; connection++) {
      assertThat(red.request(1 << 20, now)).isBetween(1L, SECONDS.toNanos(1));
    }
  }

  @Test
  void writesThroughOtherReplicasShowWhoIsModestAndLeaveNoDebt() {
    blue.writeElsewhere(now);
    assertThat(flood(red, 0, NOBODY)).isBetween(1000, 1022);
    for (int write = 0; write < 100_000; write++) {
      red.writeElsewhere(now);
    }
    assertThat(red.request(0, now)).isLessThan(MILLISECONDS.toNanos(3));
    assertThat(flood(red, 0, blue::writeElsewhere)).isGreaterThan(UNHELD * 99 / 100);
  }

  @Test
  void neitherARemovedTenantNorARateOfZeroHoldsAnybodyBack() {
    blue.request(0, now);
    blue.close();
    assertThat(flood(red, 0, NOBODY)).isEqualTo(UNHELD);
    FairRate off = new FairRate(0);
    off.open(now).request(0, now);
    assertThat(flood(off.open(now), 1 << 20, NOBODY)).isEqualTo(UNHELD);
  }
}
