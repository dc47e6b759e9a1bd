package org.securekeeper.host.internal.deployment;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Instant;
import org.securekeeper.host.internal.authentication.Authentication;
import org.securekeeper.protocol.internal.MaxBuffer;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * ZooKeeper's settings that an entry enclave applies to each connection.
 *
 * @param digestAlgorithm by Mbed TLS's name
 * @param withSuperDigest false for a tenant, whose enclaves must not test guesses at the provider's
 */
public record SessionSettings(String digestAlgorithm, boolean withSuperDigest) {
  public SessionSettings(String digestAlgorithm) {
    this(digestAlgorithm, true);
  }

  /** The body of an OPEN frame. Like ZooKeeper, this reads the system properties anew each time. */
  public byte[] encode(Instant now) {
    return encode(now, new byte[0]);
  }

  /** The same with what a verified deployment has after the time. */
  public byte[] encode(Instant now, byte[] greeting) {
    return new WireWriter()
        .u64(now.getEpochSecond())
        .bytes(greeting)
        .u32(MaxBuffer.plaintext())
        .sized((digestAlgorithm + "\0").getBytes(US_ASCII))
        .bytes(withSuperDigest ? Authentication.superDigest() : new byte[0])
        .toBytes();
  }
}
