package org.securekeeper.owner.internal.witness;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.securekeeper.history.internal.witness.Submission;
import org.securekeeper.history.internal.witness.WitnessLink;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.MachineException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries requests to a {@link Witness}, with a thread for each of a bounded number of connections.
 * A connection is a stranger's until it has brought a ledger's checkpoint. Strangers cannot keep a
 * replica or the owner out, since the one that has been there longest makes room.
 */
public final class WitnessServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WitnessServer.class);
  static final int CONNECTIONS_MAX = 256;

  /** A replica speaks twice a second. */
  private static final int SILENCE_MILLIS = 10_000;

  /** Only a ledger's request may be larger, and only one at a time, which bounds the memory. */
  private static final int USUAL_SIZE = 256 << 10;

  private final Witness witness;
  private final ServerSocket listener = new ServerSocket();
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final Queue<Socket> strangers = new ConcurrentLinkedQueue<>();
  private final Semaphore largeRequest = new Semaphore(1);
  private volatile boolean diskFails;

  public WitnessServer(Witness witness, Address address) throws IOException {
    this.witness = witness;
    try {
      listener.setReuseAddress(true);
      listener.bind(new InetSocketAddress(address.host(), address.port()));
    } catch (IOException e) {
      listener.close();
      throw new MachineException(
          "Cannot listen on %s: %s. Stop what uses that port, or name an address of this machine with --listen."
              .formatted(address, e.getMessage()),
          e);
    }
  }

  /** Returns once it is closed. */
  public void serve() throws IOException {
    while (!listener.isClosed()) {
      Socket accepted;
      try {
        accepted = listener.accept();
      } catch (IOException e) {
        if (listener.isClosed()) {
          return;
        }
        throw e;
      }
      if (connections.size() < CONNECTIONS_MAX || makeRoom()) {
        connections.add(accepted);
        strangers.add(accepted);
        Thread thread = new Thread(() -> converse(accepted), "witness-connection");
        thread.setDaemon(true);
        thread.start();
      } else {
        accepted.close();
      }
    }
  }

  private boolean makeRoom() throws IOException {
    Socket oldest = strangers.poll();
    if (oldest != null) {
      connections.remove(oldest);
      oldest.close();
    }
    return oldest != null;
  }

  private void converse(Socket socket) {
    try (socket) {
      socket.setSoTimeout(SILENCE_MILLIS);
      socket.setTcpNoDelay(true);
      var input = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      OutputStream output = socket.getOutputStream();
      if (input.readInt() != WitnessLink.MAGIC) {
        output.write(refusal("this port is a SecureKeeper witness's"));
        return;
      }
      Exchanges exchanges = new Exchanges(socket, input, output);
      while (exchanges.next()) {}
    } catch (IOException gone) {
      LOG.debug("A connection has ended", gone);
    } finally {
      connections.remove(socket);
      strangers.remove(socket);
    }
  }

  /** The requests of one connection. */
  private final class Exchanges {
    private final Socket socket;
    private final DataInputStream input;
    private final OutputStream output;
    private boolean known;

    Exchanges(Socket socket, DataInputStream input, OutputStream output) {
      this.socket = socket;
      this.input = input;
      this.output = output;
    }

    /** Returns whether the connection can go on. */
    boolean next() throws IOException {
      int tag = input.readInt();
      int size = input.readInt();
      if (size < 0 || size > WitnessLink.REQUEST_SIZE_MAX) {
        return refuse("a request may have at most 64 MiB");
      }
      if (!known) {
        recognize(tag, size);
      }
      if (size <= USUAL_SIZE) {
        return readAndAnswer(tag, size);
      }
      if (!known) {
        return refuse("only a replica of its term may send more than 256 KiB");
      }
      if (!largeRequest.tryAcquire()) {
        return refuse("it is reading another large request");
      }
      try {
        return readAndAnswer(tag, size);
      } finally {
        largeRequest.release();
      }
    }

    private void recognize(int tag, int size) throws IOException {
      input.mark(Submission.HEAD_SIZE);
      known = witness.isLedgers(tag, input.readNBytes(Math.min(size, Submission.HEAD_SIZE)));
      input.reset();
      if (known) {
        strangers.remove(socket);
      }
    }

    private boolean readAndAnswer(int tag, int size) throws IOException {
      byte[] request = input.readNBytes(size);
      if (request.length < size) {
        return refuse("a message is cut short");
      }
      output.write(answer(tag, request));
      return true;
    }

    private boolean refuse(String why) throws IOException {
      output.write(refusal(why));
      return false;
    }
  }

  /** Strangers can send anything, so only trouble with the disk is logged. */
  private byte[] answer(int tag, byte[] request) {
    try {
      byte[] answer = witness.answer(tag, request);
      if (tag != WitnessLink.STATUS) {
        diskFails = false;
      }
      return new WireWriter().field(WitnessLink.OK, answer).toBytes();
    } catch (IOException e) {
      if (e instanceof MachineException && !diskFails) {
        diskFails = true;
        LOG.error("This witness anchors nothing, because {}", e.getMessage());
      }
      return refusal(String.valueOf(e.getMessage()));
    }
  }

  private static byte[] refusal(String why) {
    return new WireWriter().field(WitnessLink.REFUSED, why.getBytes(US_ASCII)).toBytes();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket open : connections) {
      open.close();
    }
  }
}
