package org.securekeeper.client.internal.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class NoticesTest {
  private long seconds;

  @Test
  void aTopicGetsALineAMinuteWhichCountsThoseLeftOut() {
    Queue<SubstituteLoggingEvent> logged = new ArrayDeque<>();
    Notices notices =
        new Notices(
            new SubstituteLogger("test", logged, false), () -> TimeUnit.SECONDS.toNanos(seconds));
    for (seconds = 0; seconds <= 60; seconds++) {
      assertThat(notices.warn("often", "at " + seconds)).isEqualTo(seconds % 60 == 0);
      if (seconds == 30) {
        notices.warn("once", "another {}");
      }
    }
    assertThat(logged)
        .map(line -> MessageFormatter.basicArrayFormat(line.getMessage(), line.getArgumentArray()))
        .containsExactly("at 0", "another {}", "at 60 (and 59 more since the last such line)");
  }
}
