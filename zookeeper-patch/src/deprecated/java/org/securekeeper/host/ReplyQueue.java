package org.securekeeper.host;

import io.netty.channel.Channel;
import org.securekeeper.host.internal.connection.Turns;

/** One client's replies, until its socket takes them. */
@Deprecated
public final class ReplyQueue extends org.securekeeper.host.internal.connection.ReplyQueue {
  /** Where the replies come from. */
  public interface Source extends org.securekeeper.host.internal.connection.ReplyQueue.Source {
    @Override
    void hold();

    @Override
    void release();

    @Override
    void sent(int replies);
  }

  public ReplyQueue(Channel channel, Source source) {
    super(channel, source, new Turns(channel.eventLoop()));
  }
}
