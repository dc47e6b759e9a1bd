package org.securekeeper.attest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;

/** Writes the evidence that needs no signature. */
public final class TestEvidence {
  private TestEvidence() {}

  /** Returns evidence of the virtual platform. */
  public static byte[] virtual(byte[] measurement, byte[] reportData) {
    return Bytes.concat("SKVIRTUL".getBytes(US_ASCII), measurement, reportData);
  }

  /** Returns evidence of the SDK's simulation. */
  public static byte[] sim(byte[] measurement, byte[] reportData, boolean debug) {
    return Bytes.concat("SKSIMREP".getBytes(US_ASCII), report(measurement, reportData, debug));
  }

  /** Returns the report body of an initialised 64-bit enclave. */
  static byte[] report(byte[] measurement, byte[] reportData, boolean debug) {
    return ByteBuffer.allocate(384)
        .put(48, (byte) (debug ? 0x07 : 0x05))
        .put(56, (byte) 0xe7)
        .put(64, measurement)
        .put(320, reportData)
        .array();
  }
}
