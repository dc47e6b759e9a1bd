package org.securekeeper.host.internal.logging;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;

/**
 * Limits one kind of warning that anyone who reaches a port can cause. The first warning begins a
 * minute in which only {@value #LINES} are logged. At its end, one line counts those left out.
 */
public final class LogLimiter {
  static final int LINES = 10;

  private final Logger log;
  private final String kind;
  private final Executor inAMinute;
  private long warnings;

  /** {@code kind} is a plural, such as "refused plaintext clients". */
  public LogLimiter(Logger log, String kind) {
    this(log, kind, CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES, Runnable::run));
  }

  LogLimiter(Logger log, String kind, Executor inAMinute) {
    this.log = log;
    this.kind = kind;
    this.inAMinute = inAMinute;
  }

  /** As {@link Logger#warn(String, Object...)}, from any thread. */
  public void warn(String format, Object... arguments) {
    long number = count();
    if (number == 1) {
      inAMinute.execute(this::endMinute);
    }
    if (number <= LINES) {
      log.warn(format, arguments);
    }
  }

  private void endMinute() {
    long leftOut = reset() - LINES;
    if (leftOut > 0) {
      log.warn("Left out {} more lines about {} in the last minute", leftOut, kind);
    }
  }

  private synchronized long count() {
    return ++warnings;
  }

  private synchronized long reset() {
    long counted = warnings;
    warnings = 0;
    return counted;
  }
}
