package org.apache.jute;

import java.io.DataInput;
import java.io.DataInputStream;
import java.io.InputStream;
import org.securekeeper.protocol.internal.GradualArchive;

/**
 * Takes the place of Jute's class of this name, through which ZooKeeper reads every quorum packet,
 * log entry and snapshot. It is on no class path: {@code MaxBuffer.raise} defines it.
 */
public class BinaryInputArchive extends GradualArchive {
  /**
   * It is as high as can be, because no multiple of jute.maxbuffer is enough: the entry that closes
   * a session lists all its ephemerals.
   */
  public static final int maxBuffer = Integer.MAX_VALUE / 2;

  /** A quarter of the heap, since a value is there twice while its pieces are joined. */
  private static final Allowance ALLOWANCE =
      Allowance.of(stockLimit(), Runtime.getRuntime().maxMemory() / 4);

  public BinaryInputArchive(DataInput input) {
    this(input, maxBuffer, maxBuffer);
  }

  public BinaryInputArchive(DataInput input, int limit, int extra) {
    super(input, (long) limit + extra, ALLOWANCE);
  }

  public static BinaryInputArchive getArchive(InputStream stream) {
    return new BinaryInputArchive(new DataInputStream(stream));
  }

  /** The longest value that stock ZooKeeper reads under this process's settings. */
  private static long stockLimit() {
    int limit = Integer.getInteger("jute.maxbuffer", 0xfffff);
    return (long) limit + Integer.getInteger("zookeeper.jute.maxbuffer.extrasize", limit);
  }
}
