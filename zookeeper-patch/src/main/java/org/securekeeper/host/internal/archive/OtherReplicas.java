package org.securekeeper.host.internal.archive;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.securekeeper.history.internal.archive.Gap;
import org.securekeeper.history.internal.archive.Piece;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.UnreachableException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Request;

/** Asks the other replicas for what the archive lacks, on their client ports. */
final class OtherReplicas {
  private static final int CONNECT_MILLIS = 2000;
  private static final int ANSWER_MILLIS = 10_000;

  /** One entry with the values that it has replaced can be far larger than a usual piece. */
  private static final int ANSWER_SIZE_MAX = 512 << 20;

  private OtherReplicas() {}

  /** Null if the replica at {@code address}, which is HOST:PORT, lacks the gap's end too. */
  static @Nullable Piece ask(String address, byte[] deployment, Gap gap, byte[] pass, long most)
      throws IOException {
    int colon = address.lastIndexOf(':');
    try (Socket socket = new Socket()) {
      int port = Integer.parseInt(address.substring(colon + 1));
      socket.connect(new InetSocketAddress(address.substring(0, colon), port), CONNECT_MILLIS);
      socket.setSoTimeout(ANSWER_MILLIS);
      byte[] request = Request.ReadArchive.of(gap.from(), gap.to(), pass).encode();
      socket.getOutputStream().write(new WireWriter().u32(Messages.MAGIC).toBytes());
      byte[] message = exchange(socket, request, most);
      if (Messages.asksWhich(message)) {
        Messages.openAnswer(exchange(socket, Messages.select(deployment), most), 0);
        message = exchange(socket, request, most);
      }
      List<byte[]> answer = Messages.openAnswer(message, 2);
      return answer.get(0).length == 0 ? null : new Piece(answer.get(0), answer.get(1));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new UnreachableException("its address or its answer is malformed", e);
    }
  }

  private static byte[] exchange(Socket socket, byte[] request, long most) throws IOException {
    socket.getOutputStream().write(request);
    DataInputStream input = new DataInputStream(socket.getInputStream());
    int size = input.readInt();
    return input.readNBytes(size > Math.min(most, ANSWER_SIZE_MAX) ? 0 : size);
  }
}
