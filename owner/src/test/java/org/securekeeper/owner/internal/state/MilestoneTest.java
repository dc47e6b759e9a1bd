package org.securekeeper.owner.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class MilestoneTest {
  private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

  private static Instant day(double number) {
    return START.plusSeconds((long) (number * 86_400));
  }

  private static Milestone on(int day, int era) {
    return new Milestone(era, day(day).getEpochSecond(), 100L * day, 1000L * day, false);
  }

  private static List<Long> expired(List<Milestone> all) {
    return all.stream().filter(Milestone::expired).map(Milestone::size).toList();
  }

  @Test
  void oneIsDueEachDayInEachEra() {
    List<Milestone> all = List.of(on(1, 1));
    Duration retention = Duration.ofDays(90);
    assertThat(Milestone.isDue(all, 1, day(1.9), retention)).isFalse();
    assertThat(Milestone.isDue(all, 1, day(2), retention)).isTrue();
    assertThat(Milestone.isDue(all, 2, day(1.1), retention)).isTrue();
  }

  @Test
  void onlyWhatIsOlderThanTheLimitExpiresAndALongerRetentionBringsNothingBack() {
    List<Milestone> all = List.of(on(1, 1), on(2, 2), on(3, 2), on(5, 2));
    assertThat(expired(Milestone.expiring(all, 2, day(1.9)))).isEmpty();
    List<Milestone> later = Milestone.expiring(all, 2, day(4.9));
    assertThat(expired(later)).containsExactly(300L);
    assertThat(later).hasSize(3).contains(on(1, 1), on(5, 2));
    assertThat(Milestone.expiring(later, 2, day(0))).isEqualTo(later);
  }
}
