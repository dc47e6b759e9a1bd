package org.securekeeper.protocol.internal.files;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.Path;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * All that ZooKeeper did between a {@link Base} and its stop, encrypted.
 *
 * @param base the id of that base
 * @param epoch the highest that any of ZooKeeper's replicas has accepted
 * @param first the zxid of the first transaction, if there is any
 * @param last the zxid of the last, or else the base's
 * @param log the transactions as one of ZooKeeper's log files; empty if there are none
 */
public record Tail(String base, long epoch, long first, long last, byte[] log) {
  /** Where in its dataDir a replica looks for the tail. */
  public static final String NAME = "securekeeper.tail";

  private static final CheckedFile FILE = new CheckedFile("tail");

  public static Tail read(Path file) throws IOException {
    WireReader in = FILE.read(file);
    return new Tail(new String(in.sized(), US_ASCII), in.u64(), in.u64(), in.u64(), in.sized());
  }

  public void write(Path file) throws IOException {
    FILE.write(
        file,
        new WireWriter().sized(base.getBytes(US_ASCII)).u64(epoch).u64(first).u64(last).sized(log));
  }
}
