package org.securekeeper.host.internal.logging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.SubstituteLogger;

class LogLimiterTest {
  private final Queue<SubstituteLoggingEvent> events = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> timers = new ConcurrentLinkedQueue<>();
  private final LogLimiter limiter =
      new LogLimiter(new SubstituteLogger("test", events, false), "knocks", timers::add);

  private List<String> linesOfAMinuteWith(int warnings) {
    events.clear();
    IntStream.range(0, warnings).parallel().forEach(i -> limiter.warn("Knock at {}", "door"));
    assertThat(timers).hasSize(1);
    timers.remove().run();
    return events.stream()
        .map(e -> MessageFormatter.basicArrayFormat(e.getMessage(), e.getArgumentArray()))
        .toList();
  }

  @Test
  void upToTheLimitEveryWarningIsLoggedAndNothingElse() {
    assertThat(linesOfAMinuteWith(10)).hasSize(10).containsOnly("Knock at door");
  }

  @Test
  void aFloodIsCountedWhenItsMinuteEndsAndTheNextMinuteStartsAfresh() {
    assertThat(linesOfAMinuteWith(5000))
        .hasSize(11)
        .endsWith("Left out 4990 more lines about knocks in the last minute");
    assertThat(linesOfAMinuteWith(1)).containsExactly("Knock at door");
  }
}
