package org.securekeeper.host;

import io.netty.channel.ChannelHandlerContext;

/** Tells from a connection's first bytes what it is. */
@Deprecated
public final class FirstBytes extends org.securekeeper.host.internal.connection.FirstBytes {
  /** What lies behind the port. */
  public interface Port {
    boolean answersInClear(int word);

    void startTls(ChannelHandlerContext context);

    String role();
  }

  private record Adapter(Port port)
      implements org.securekeeper.host.internal.connection.FirstBytes.Port {
    @Override
    public boolean answersInClear(int word) {
      return port.answersInClear(word);
    }

    @Override
    public boolean startTls(ChannelHandlerContext context) {
      port.startTls(context);
      return context.pipeline().get(EnclaveTls.class) != null;
    }

    @Override
    public String role() {
      return port.role();
    }
  }

  public FirstBytes(Provisioning provisioning, Port port) {
    super(provisioning.target, new Adapter(port));
  }
}
