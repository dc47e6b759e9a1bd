package org.securekeeper.protocol.internal.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MalformedMessageException;
import org.securekeeper.protocol.internal.failure.RefusedException;

/**
 * The framing of the provisioning protocol, which a client port speaks to whoever starts with
 * {@link #MAGIC}. A message is sized, and holds sized values, of which the first is a verb. The
 * protocol needs no secure channel, because evidence and bundles protect themselves.
 */
public final class Messages {
  /** "SKP1" */
  public static final int MAGIC = 0x534b5031;

  public static final int SIZE_MAX = 8 << 20;

  /**
   * How long a whole conversation may take, at both of its ends. That leaves the owner time to
   * fetch collateral, and a host cannot hold the owner up for longer by answering slowly.
   */
  public static final int CONVERSATION_SECONDS = 120;

  public static final String STATUS = "status";
  public static final String RECALL = "recall";
  public static final String CHALLENGE = "challenge";
  public static final String IDENTIFY = "identify";
  public static final String INSTALL = "install";
  public static final String OCCUPANCY = "occupancy";
  public static final String HISTORY = "history";
  public static final String FLOOR = "floor";
  public static final String FORGET = "forget";
  public static final String ARCHIVE = "archive";

  /** Names the deployment for which the rest of a conversation with a shared ensemble is. */
  public static final String SELECT = "select";

  /** How such a replica answers until then. The values are those of a status without keys. */
  public static final String WHICH = "which";

  public static final String OK = "ok";
  public static final String REFUSED = "refused";

  private static final int VALUES_MAX = 16;
  private static final int REASON_MAX = 300;

  private Messages() {}

  /** A whole message, with its length. */
  public static byte[] encode(String verb, List<byte[]> values) {
    WireWriter message = new WireWriter().sized(verb.getBytes(UTF_8));
    values.forEach(message::sized);
    return new WireWriter().sized(message.toBytes()).toBytes();
  }

  public static byte[] refusal(String reason) {
    return encode(REFUSED, List.of(reason.getBytes(UTF_8)));
  }

  public static byte[] select(byte[] deployment) {
    return encode(SELECT, List.of(deployment));
  }

  /** Whether an answer that has lost its length is {@link #WHICH}. */
  public static boolean asksWhich(byte[] answer) {
    byte[] start = new WireWriter().sized(WHICH.getBytes(UTF_8)).toBytes();
    return answer.length >= start.length
        && Arrays.equals(answer, 0, start.length, start, 0, start.length);
  }

  /** The values of a message that has lost its length, the verb first. */
  public static List<byte[]> values(byte[] message) throws MalformedMessageException {
    try {
      return WireReader.split(message, VALUES_MAX);
    } catch (MalformedMessageException e) {
      throw new MalformedMessageException("a provisioning message is malformed", e);
    }
  }

  public static String verb(List<byte[]> values) {
    return values.isEmpty() ? "" : new String(values.get(0), UTF_8);
  }

  /**
   * The values of an answer, which must be {@code expected} in number.
   *
   * @throws RefusedException with the replica's reason, cut short and made safe to print
   */
  public static List<byte[]> openAnswer(byte[] message, int expected)
      throws RefusedException, MalformedMessageException {
    return openAnswer(message, OK, expected);
  }

  static List<byte[]> openAnswer(byte[] message, String verb, int expected)
      throws RefusedException, MalformedMessageException {
    List<byte[]> answer = values(message);
    if (verb(answer).equals(REFUSED) && answer.size() == 2) {
      throw new RefusedException("the replica says: " + printable(answer.get(1)));
    }
    if (!verb(answer).equals(verb) || answer.size() != expected + 1) {
      throw new RefusedException("it does not answer as a SecureKeeper replica does");
    }
    return answer.subList(1, answer.size());
  }

  static String printable(byte[] fromHost) {
    String text = new String(fromHost, UTF_8).replaceAll("[^ -~]", "?");
    return text.substring(0, Math.min(text.length(), REASON_MAX));
  }
}
