package org.securekeeper.attest;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.securekeeper.attest.AttestationException.Reason;

/**
 * Checks the modes that an enclave runs in. The host chooses them, and they are no part of the
 * measurement: in 32-bit mode, the same bytes are another program.
 */
final class Attributes {
  private static final long INITIALISED = 0x01;
  private static final long DEBUG = 0x02;
  private static final long MODE_64_BIT = 0x04;

  /** x87, SSE and AVX. The CPU hides a register set from the host only if it is listed. */
  private static final long REQUIRED_REGISTERS = 0x07;

  /** AVX-512, protection keys and AMX, which Intel's loader turns on where the machine has them. */
  private static final long OPTIONAL_REGISTERS = 0xe0 | 0x200 | 0x60000;

  /** Tells the enclave of its own page faults. A heap that grows needs it. */
  private static final int EXINFO = 0x01;

  private Attributes() {}

  /** The debug flag passes here, because the policy decides about it. */
  static void check(Report report) throws AttestationException {
    ByteBuffer attributes = littleEndian(report.attributes());
    long flags = attributes.getLong();
    long registers = attributes.getLong();
    int misc = littleEndian(report.miscSelect()).getInt();
    expect((flags & MODE_64_BIT) != 0, "it does not run in 64-bit mode", flags);
    expect(
        (flags & ~DEBUG) == (INITIALISED | MODE_64_BIT),
        "its flags are not those that it was built for",
        flags);
    expect(
        (registers & ~OPTIONAL_REGISTERS) == REQUIRED_REGISTERS,
        "its register sets (XFRM) lack AVX, or have an unknown one",
        registers);
    expect((misc & ~EXINFO) == 0, "its MISCSELECT has an unknown bit", misc & 0xffffffffL);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void expect(boolean holds, String otherwise, long value)
      throws AttestationException {
    if (!holds) {
      throw new AttestationException(
          Reason.ATTRIBUTES,
          "the host started the enclave in a wrong mode: %s (0x%x)".formatted(otherwise, value));
    }
  }
}
