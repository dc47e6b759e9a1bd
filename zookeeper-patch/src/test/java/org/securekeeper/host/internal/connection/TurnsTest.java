package org.securekeeper.host.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.DefaultEventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TurnsTest {
  @Test
  void otherWorkGetsInBetweenLargeReplies() throws Exception {
    DefaultEventLoop loop = new DefaultEventLoop();
    Turns turns = new Turns(loop);
    List<String> order = new ArrayList<>();
    CompletableFuture<List<String>> done = new CompletableFuture<>();
    loop.execute(
        () -> {
          for (String client : List.of("a", "b", "c", "d")) {
            turns.await(
                () -> {
                  order.add(client);
                  if (client.equals("a")) {
                    loop.execute(() -> order.add("ping"));
                  }
                  return 300 << 10;
                });
          }
          turns.await(() -> done.complete(order) ? 0 : 1);
        });
    try {
      assertThat(done.get(1, TimeUnit.MINUTES)).containsExactly("a", "b", "ping", "c", "d");
    } finally {
      loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }
  }
}
