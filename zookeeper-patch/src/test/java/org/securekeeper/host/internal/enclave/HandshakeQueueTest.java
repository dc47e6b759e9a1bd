package org.securekeeper.host.internal.enclave;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.securekeeper.host.internal.enclave.HandshakeQueue.Ticket;

class HandshakeQueueTest {
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private final List<String> steps = new ArrayList<>();
  private boolean hasRoom = true;
  private long now;
  private final HandshakeQueue queue = new HandshakeQueue(tasks::add, 2, () -> hasRoom, () -> now);

  private Ticket arrive(String name) {
    Ticket ticket = queue.ticket();
    ticket.begin(() -> steps.add(name));
    return ticket;
  }

  private List<String> run() {
    steps.clear();
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }
    return steps;
  }

  @Test
  void newcomersBeyondTheLimitWaitForAHandshakeToEnd() {
    Ticket first = arrive("a");
    List.of("b", "c", "d").forEach(this::arrive);
    assertThat(run()).containsExactly("a", "b");
    assertThat(queue.waiting()).isEqualTo(2);
    first.end();
    first.end();
    assertThat(run()).containsExactly("c");
  }

  @Test
  void aHandshakeThatHasBegunGoesBeforeAnyNewcomer() {
    Ticket first = arrive("a");
    run();
    arrive("b");
    first.proceed(() -> steps.add("a again"));
    assertThat(run()).containsExactly("a again", "b");
  }

  @Test
  void aClientThatLeavesWhileItWaitsCostsNothing() {
    arrive("a").end();
    List.of("b", "c", "d").forEach(this::arrive);
    assertThat(run()).containsExactly("b", "c");
  }

  @Test
  void inAnOverloadTheNewestGoFirst() {
    List.of("a", "b", "c").forEach(this::arrive);
    now += TimeUnit.SECONDS.toNanos(2);
    arrive("d");
    assertThat(run()).containsExactly("d", "c");
  }

  @Test
  void withoutRoomANewcomerIsTriedOnlyOnceNoHandshakeCanFailAndMakeSome() {
    Ticket first = arrive("a");
    run();
    hasRoom = false;
    arrive("b");
    assertThat(run()).isEmpty();
    first.end();
    assertThat(run()).containsExactly("b");
  }

  @Test
  void aNewcomerGetsThePlaceOfAClientThatLeaves() {
    arrive("a");
    run();
    hasRoom = false;
    arrive("b");
    assertThat(run()).isEmpty();
    hasRoom = true;
    queue.placeFreed();
    assertThat(run()).containsExactly("b");
  }
}
