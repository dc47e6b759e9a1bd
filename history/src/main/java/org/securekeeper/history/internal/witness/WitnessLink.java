package org.securekeeper.history.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;

/**
 * One connection to a witness, for one thread. After {@link #MAGIC}, each request is a field whose
 * tag is one of the numbers here, and so is each answer. It needs no secure channel, because
 * whatever counts has a MAC.
 */
public final class WitnessLink implements AutoCloseable {
  /** "SKW1" */
  public static final int MAGIC = 0x534b5731;

  public static final int STATUS = 1;
  public static final int SUBMIT = 2;
  public static final int ORDER = 3;
  public static final int OK = 4;

  /** Its value is the reason, in ASCII. */
  public static final int REFUSED = 5;

  public static final int COSIGN = 6;

  /** Room for two million digests. */
  public static final int REQUEST_SIZE_MAX = 64 << 20;

  private static final int ANSWER_SIZE_MAX = 8 << 10;
  private static final int REASON_MAX = 300;
  private static final int CONNECT_MILLIS = 2000;
  private static final int ANSWER_MILLIS = 5000;

  private final Socket socket = new Socket();
  private final DataInputStream input;

  /** {@code address} is HOST:PORT. */
  public WitnessLink(String address) throws UnreachableException {
    int colon = address.lastIndexOf(':');
    try {
      int port = Integer.parseInt(address.substring(colon + 1));
      socket.connect(new InetSocketAddress(address.substring(0, colon), port), CONNECT_MILLIS);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(ANSWER_MILLIS);
      socket.getOutputStream().write(new WireWriter().u32(MAGIC).toBytes());
      input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    } catch (IOException | IllegalArgumentException e) {
      close();
      String why = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      throw new UnreachableException("cannot connect (" + why + ")", e);
    }
  }

  /** Anyone may ask, and nothing proves the answer. */
  public WitnessStatus status() throws IOException {
    return WitnessStatus.read(new WireReader(exchange(STATUS, new byte[0])));
  }

  public Ruling submit(Submission submission) throws IOException {
    return Ruling.read(new WireReader(exchange(SUBMIT, submission.encode())));
  }

  /** The witness's checkpoint at that size as a signed note. Empty if it will not sign one. */
  public String cosign(long size, byte[] mandate) throws IOException {
    try {
      return new String(
          exchange(COSIGN, new WireWriter().u64(size).bytes(mandate).toBytes()), UTF_8);
    } catch (RefusedException declined) {
      return "";
    }
  }

  /**
   * The value of the answer.
   *
   * @throws RefusedException with the witness's reason, made safe to print
   */
  public byte[] exchange(int tag, byte[] request) throws IOException {
    socket.getOutputStream().write(new WireWriter().field(tag, request).toBytes());
    try {
      int verdict = input.readInt();
      int size = input.readInt();
      if ((verdict != OK && verdict != REFUSED) || size < 0 || size > ANSWER_SIZE_MAX) {
        throw new RefusedException("it does not answer as a SecureKeeper witness does");
      }
      byte[] answer = new byte[size];
      input.readFully(answer);
      if (verdict == REFUSED) {
        String why = new String(answer, 0, Math.min(size, REASON_MAX), US_ASCII);
        throw new RefusedException("the witness says: " + why.replaceAll("[^ -~]", "?"));
      }
      return answer;
    } catch (EOFException e) {
      throw new UnreachableException("it closed the connection", e);
    }
  }

  /** Any thread may call this. */
  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // There is nothing left to say to it.
    }
  }
}
