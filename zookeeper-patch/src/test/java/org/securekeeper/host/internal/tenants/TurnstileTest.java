package org.securekeeper.host.internal.tenants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class TurnstileTest {
  @Test
  void aTenantWithManyTasksHoldsAnotherUpByOnlyOne() {
    Deque<Runnable> thread = new ArrayDeque<>();
    List<String> ran = new ArrayList<>();
    Turnstile busy = new Turnstile(thread::add, 1);
    List.of("first", "second", "third").forEach(name -> busy.execute(() -> ran.add(name)));
    new Turnstile(thread::add, 1).execute(() -> ran.add("other"));
    while (!thread.isEmpty()) {
      thread.pop().run();
    }
    assertThat(ran).containsExactly("first", "other", "second", "third");
  }

  @Test
  void aTaskThatThrowsLetsTheNextPass() {
    Deque<Runnable> thread = new ArrayDeque<>();
    Turnstile turnstile = new Turnstile(thread::add, 1);
    turnstile.execute(() -> Integer.parseInt(""));
    turnstile.execute(() -> {});
    assertThatThrownBy(thread.pop()::run).isInstanceOf(NumberFormatException.class);
    assertThat(thread).hasSize(1);
  }
}
