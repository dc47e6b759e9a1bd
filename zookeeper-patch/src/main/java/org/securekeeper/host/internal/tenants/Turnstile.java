package org.securekeeper.host.internal.tenants;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/**
 * One tenant's way to threads that all tenants share. Only a few of its tasks run or wait there at
 * a time, so however many it has, the others' get their turns.
 */
final class Turnstile implements Executor {
  private final Executor threads;
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private int free;

  Turnstile(Executor threads, int atOnce) {
    this.threads = threads;
    this.free = atOnce;
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      if (free == 0) {
        tasks.add(task);
        return;
      }
      free--;
    }
    pass(task);
  }

  private void pass(Runnable task) {
    threads.execute(
        () -> {
          try {
            task.run();
          } finally {
            passNext();
          }
        });
  }

  private void passNext() {
    Runnable next;
    synchronized (this) {
      next = tasks.poll();
      free += next == null ? 1 : 0;
    }
    if (next != null) {
      pass(next);
    }
  }
}
