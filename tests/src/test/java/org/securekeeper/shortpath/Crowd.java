package org.securekeeper.shortpath;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Threads that run beside a test. Closing waits for them, and throws what any of them threw. */
final class Crowd implements AutoCloseable {
  interface Step {
    void take() throws Exception;
  }

  private final List<FutureTask<Void>> tasks = new ArrayList<>();
  private volatile boolean closing;

  void once(Step step) {
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              step.take();
              return null;
            });
    tasks.add(task);
    new Thread(task).start();
  }

  void untilClosed(Step step) {
    once(
        () -> {
          while (!closing) {
            step.take();
          }
        });
  }

  @Override
  public void close() throws InterruptedException, ExecutionException {
    closing = true;
    for (FutureTask<Void> task : tasks) {
      task.get();
    }
  }
}
