package org.securekeeper.kit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/** Blocks of a hundred loopback ports, below the kernel's ephemeral range. */
public final class Ports {
  /** A block is taken for as long as its last port is held, which keeps other test JVMs away. */
  private static final List<ServerSocket> HELD = new ArrayList<>();

  /** Goes round, so that a released block rests for as long as it can. */
  private static long next = ProcessHandle.current().pid();

  private Ports() {}

  public static synchronized int block() {
    for (int i = 0; i < 100; i++) {
      int base = 12000 + (int) (next++ % 100) * 100;
      try {
        HELD.add(bind(base + 99));
        for (int port = base; port < base + 99; port++) {
          bind(port).close();
        }
        return base;
      } catch (IOException taken) {
        continue;
      }
    }
    throw new AssertionError("no free block of ports");
  }

  static synchronized void releaseAll() throws IOException {
    for (ServerSocket held : HELD) {
      held.close();
    }
    HELD.clear();
  }

  public static ServerSocket bind(int port) throws IOException {
    return new ServerSocket(port, 8, InetAddress.getLoopbackAddress());
  }
}
