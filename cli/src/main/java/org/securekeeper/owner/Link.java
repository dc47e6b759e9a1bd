package org.securekeeper.owner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.securekeeper.host.Limits;
import org.securekeeper.host.Wire;

/** The owner's end of the provisioning protocol. Nothing that it returns is trusted. */
public final class Link implements AutoCloseable {
  /** The replica answered, and said no. */
  public static final class Refused extends IOException {
    Refused(String why) {
      super(why);
    }
  }

  private static final int CONNECT_MILLIS = 5000;

  private final Socket socket = new Socket();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  public Link(Address address) throws IOException {
    closed
        .orTimeout(Limits.PROVISIONING_SECONDS, TimeUnit.SECONDS)
        .whenComplete((done, late) -> closeSocket());
    try {
      socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(30_000);
      new DataOutputStream(socket.getOutputStream()).writeInt(Wire.MAGIC);
    } catch (IOException e) {
      close();
      String why = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      throw new IOException("cannot connect (" + why + ")", e);
    }
  }

  /** Returns the {@code expected} values of the answer. */
  public List<byte[]> ask(int expected, String verb, byte[]... values) throws IOException {
    socket.getOutputStream().write(Wire.message(verb, values));
    List<byte[]> answer = Wire.split(read());
    String verdict = answer.isEmpty() ? "" : new String(answer.get(0), UTF_8);
    if (verdict.equals(Wire.REFUSED) && answer.size() == 2) {
      String why = new String(answer.get(1), UTF_8).replaceAll("[^ -~]", "?");
      throw new Refused("the replica says: " + why.substring(0, Math.min(why.length(), 300)));
    }
    if (!verdict.equals(Wire.OK) || answer.size() != expected + 1) {
      throw new Refused("it does not answer as a SecureKeeper replica does");
    }
    return answer.subList(1, answer.size());
  }

  private byte[] read() throws IOException {
    DataInputStream input = new DataInputStream(socket.getInputStream());
    try {
      int size = input.readInt();
      byte[] message = new byte[size < 0 || size > Wire.MESSAGE_MAX ? 0 : size];
      input.readFully(message);
      return message;
    } catch (EOFException e) {
      throw new IOException("it closed the connection; is it a SecureKeeper client port?", e);
    }
  }

  private void closeSocket() {
    try {
      socket.close();
    } catch (IOException e) {
      // There is nothing left to say to it.
    }
  }

  @Override
  public void close() {
    closed.complete(null);
  }
}
