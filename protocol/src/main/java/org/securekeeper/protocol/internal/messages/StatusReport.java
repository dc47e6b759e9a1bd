package org.securekeeper.protocol.internal.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * What a replica says of itself. Nothing proves it.
 *
 * @param manifest of the bundle in force, and empty if there is none
 * @param role such as "leader"
 * @param measurement of the entry enclave
 */
public record StatusReport(Manifest manifest, String role, String platform, byte[] measurement) {
  /** The whole answer, with its length. */
  public byte[] encode() {
    return encode(Messages.OK);
  }

  /** The same under another verb. */
  public byte[] encode(String verb) {
    return Messages.encode(
        verb,
        List.of(manifest.fields(), role.getBytes(UTF_8), platform.getBytes(UTF_8), measurement));
  }

  /** Reads an answer that has lost its length. A role or platform that is no plain word is "?". */
  public static StatusReport decode(byte[] answer)
      throws RefusedException, MalformedMessageException {
    List<byte[]> values =
        Messages.openAnswer(answer, Messages.asksWhich(answer) ? Messages.WHICH : Messages.OK, 4);
    return new StatusReport(
        new Manifest(values.get(0)), word(values.get(1)), word(values.get(2)), values.get(3));
  }

  private static String word(byte[] fromHost) {
    String word = new String(fromHost, UTF_8);
    return word.matches("[\\w-]{1,32}") ? word : "?";
  }
}
