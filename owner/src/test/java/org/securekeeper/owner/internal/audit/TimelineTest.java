package org.securekeeper.owner.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.archive.Stamp;
import org.securekeeper.owner.internal.witness.Signers;
import org.securekeeper.protocol.internal.WireWriter;

/** Entry 15 was made at noon on Wednesday, and the host would like it to pass for another day's. */
class TimelineTest {
  private static final Instant NOON = Instant.parse("2027-03-03T12:00:00Z");
  private static final Duration DAY = Duration.ofDays(1);
  private static final Stamp MONDAY = stamp(10, NOON.minus(DAY.multipliedBy(2)));
  private static final Stamp BEFORE = stamp(10, NOON.minusSeconds(1));
  private static final Stamp AFTER = stamp(20, NOON.plusSeconds(1));
  private static final Stamp FRIDAY = stamp(20, NOON.plus(DAY.multipliedBy(2)));

  @TempDir Path folder;

  private static Stamp stamp(long size, Instant time) {
    return Signers.stamp("log", size, time);
  }

  private When dated(Instant claimed, Stamp... stamps) throws IOException {
    WireWriter file = new WireWriter();
    for (Stamp one : stamps) {
      byte[] body = new WireWriter().u64(one.size()).bytes(one.note().getBytes(UTF_8)).toBytes();
      CRC32C checksum = new CRC32C();
      checksum.update(body);
      file.field((int) checksum.getValue(), body);
    }
    Files.write(folder.resolve("1.stamps"), file.toBytes());
    return new Timeline(
            List.of(folder.resolve("1.entries")),
            new Stamps(Signers.policy(), "log"),
            NOON.plus(DAY.multipliedBy(7)))
        .of(15, claimed.toEpochMilli());
  }

  private static void assertFoundOnWednesdayAndInDoubt(When when) {
    assertThat(when.mayLieIn(NOON.minusSeconds(600), NOON.plusSeconds(600))).isTrue();
    assertThat(when.confirmed()).isFalse();
  }

  @Test
  void aTrueTimeIsConfirmedAndFoundOnlyThen() throws IOException {
    When when = dated(NOON, MONDAY, BEFORE, AFTER, FRIDAY);
    assertThat(List.of(when.time(), when.confirmed())).containsExactly(NOON, true);
    assertThat(when.mayLieIn(NOON, NOON.plusMillis(1))).isTrue();
    assertThat(when.mayLieIn(NOON.plusMillis(1), Instant.MAX)).isFalse();
    assertThat(when.mayLieIn(Instant.MIN, NOON)).isFalse();
  }

  @Test
  void aFalseTimeGivesWayToTheStamps() throws IOException {
    for (Instant claimed : List.of(NOON.minus(DAY), NOON.plus(DAY))) {
      When when = dated(claimed, MONDAY, BEFORE, AFTER, FRIDAY);
      assertFoundOnWednesdayAndInDoubt(when);
      assertThat(when.time()).isBetween(NOON.minusSeconds(2), NOON.plusSeconds(2));
    }
  }

  @Test
  void withoutTheStampsThatContradictItTheEntryIsFoundOnEveryDayThatItMayBeOf() throws IOException {
    assertFoundOnWednesdayAndInDoubt(dated(NOON.minus(DAY), MONDAY, AFTER));
    assertFoundOnWednesdayAndInDoubt(dated(NOON.plus(DAY), BEFORE, FRIDAY));
    assertFoundOnWednesdayAndInDoubt(dated(NOON.minus(DAY)));
  }

  @Test
  void aStampOfAnotherEraOrSizeOrOutOfItsOrderConfirmsNothing() throws IOException {
    Instant tuesday = NOON.minus(DAY);
    Stamp lower = stamp(10, tuesday);
    assertFoundOnWednesdayAndInDoubt(dated(tuesday, lower, Signers.stamp("another", 20, tuesday)));
    assertFoundOnWednesdayAndInDoubt(dated(tuesday, lower, new Stamp(20, lower.note())));
    assertFoundOnWednesdayAndInDoubt(dated(tuesday, AFTER, lower, lower));
  }
}
