package org.securekeeper.host.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReplyQueueTest implements ReplyQueue.Source {
  private final List<String> events = new ArrayList<>();
  private final EmbeddedChannel channel = new EmbeddedChannel();
  private final ReplyQueue queue = new ReplyQueue(channel, this, new Turns(channel.eventLoop()));

  @Override
  public void hold() {
    events.add("hold");
  }

  @Override
  public void release() {
    events.add("release");
  }

  @Override
  public void sent(int replies) {
    events.add("sent " + replies);
  }

  private void add(String... parts) {
    queue.add(Stream.of(parts).map(UTF_8::encode).toArray(ByteBuffer[]::new));
  }

  private void setWritable(boolean writable) {
    channel.unsafe().outboundBuffer().setUserDefinedWritability(1, writable);
    queue.resume();
    channel.runPendingTasks();
  }

  @Test
  void repliesThatAreReadyTogetherGoOutInOneWriteAndInOrder() {
    add("one", ",");
    add("two");
    channel.runPendingTasks();
    assertThat(channel.<ByteBuf>readOutbound().toString(UTF_8)).isEqualTo("one,two");
    assertThat(events).containsExactly("sent 2");
  }

  @Test
  void aBatchIsCutBetweenRepliesOnceItIsLarge() {
    for (int i = 0; i < 3; i++) {
      add("x".repeat(100 << 10));
    }
    channel.runPendingTasks();
    assertThat(events).containsExactly("sent 2", "sent 1");
  }

  @Test
  void aClientThatDoesNotReadIsHeldUntilItHasCaughtUp() {
    setWritable(false);
    add("x".repeat(Limits.UNSENT_BYTES));
    assertThat(queue.isHolding()).isFalse();
    add("x");
    channel.runPendingTasks();
    assertThat(queue.isHolding()).isTrue();
    assertThat(events).containsExactly("hold");

    setWritable(true);
    assertThat(queue.isHolding()).isFalse();
    assertThat(events).containsExactly("hold", "sent 1", "release", "sent 1");
  }

  @Test
  void theLastStepWaitsForTheRepliesAndRunsOnce() {
    setWritable(false);
    add("bye");
    queue.finish(() -> events.add("close"));
    assertThat(events).isEmpty();

    setWritable(true);
    setWritable(true);
    assertThat(events).containsExactly("sent 1", "close");
  }

  @Test
  void aClosedConnectionDropsItsRepliesAndStillFinishes() {
    channel.close();
    add("late");
    queue.finish(() -> events.add("close"));
    assertThat(events).containsExactly("close");
  }

  @Test
  void aReplyThatCannotBeSentClosesTheConnection() {
    channel
        .config()
        .setAllocator(
            new AbstractByteBufAllocator() {
              @Override
              protected ByteBuf newHeapBuffer(int size, int most) {
                throw new OutOfMemoryError();
              }

              @Override
              protected ByteBuf newDirectBuffer(int size, int most) {
                throw new OutOfMemoryError();
              }

              @Override
              public boolean isDirectBufferPooled() {
                return false;
              }
            });
    add("lost");
    channel.runPendingTasks();
    assertThat(channel.isOpen()).isFalse();
  }

  @Test
  void aLargeReplyThatCannotBeMadeClosesTheConnection() {
    queue.addInTurn(
        () -> {
          throw new OutOfMemoryError();
        });
    channel.runPendingTasks();
    assertThat(channel.isOpen()).isFalse();
  }
}
