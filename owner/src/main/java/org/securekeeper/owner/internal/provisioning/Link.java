package org.securekeeper.owner.internal.provisioning;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.securekeeper.owner.Address;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;
import org.securekeeper.protocol.internal.messages.HistoryReport;
import org.securekeeper.protocol.internal.messages.MachineProof;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Recollection;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.StatusReport;

/**
 * The owner's end of the provisioning protocol. Nothing that it returns is trusted. A replica that
 * says no, or that speaks another protocol, gives a {@link RefusedException}.
 */
public final class Link implements AutoCloseable {
  private static final int CONNECT_MILLIS = 5000;

  private final Socket socket = new Socket();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** Null if the link is on no deployment's behalf. */
  private byte @Nullable [] deployment;

  public Link(Address address) throws IOException {
    this(address, Messages.CONVERSATION_SECONDS);
  }

  /** The link closes itself after {@code seconds}. */
  Link(Address address, int seconds) throws IOException {
    closed.orTimeout(seconds, TimeUnit.SECONDS).whenComplete((done, late) -> closeSocket());
    try {
      socket.connect(new InetSocketAddress(address.host(), address.port()), CONNECT_MILLIS);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(30_000);
      new DataOutputStream(socket.getOutputStream()).writeInt(Messages.MAGIC);
    } catch (IOException e) {
      close();
      String why = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      throw new UnreachableException("cannot connect (" + why + ")", e);
    }
  }

  /** Says which tenant is meant, should the replica be of a shared ensemble. */
  Link forDeployment(byte @Nullable [] id) {
    deployment = id;
    return this;
  }

  public StatusReport status() throws IOException {
    return StatusReport.decode(exchange(new Request.Status().encode()));
  }

  Occupancy occupancy() throws IOException {
    return Occupancy.decode(exchange(new Request.CountClients().encode()));
  }

  HistoryReport history() throws IOException {
    return HistoryReport.decode(exchange(new Request.DescribeHistory().encode()));
  }

  /** From now on, an answer fails once the replica has been silent for so long. */
  void waitAtMost(int millis) throws IOException {
    socket.setSoTimeout(millis);
  }

  /** Null from a replica of release 1. */
  @Nullable Recollection recall() throws IOException {
    try {
      return Recollection.decode(exchange(new Request.Recall().encode()));
    } catch (RefusedException unknownVerb) {
      return null;
    }
  }

  MachineProof identify(byte[] point) throws IOException {
    return MachineProof.decode(exchange(new Request.Identify(point).encode()));
  }

  public PerKind<Offer> challenge(byte[] deployment, byte[] nonce) throws IOException {
    return Offer.decode(exchange(new Request.Challenge(deployment, nonce).encode()));
  }

  /** Returns once the replica says that the bundles, which answer its last offers, are in force. */
  public void install(PerKind<byte[]> bundles) throws IOException {
    Messages.openAnswer(exchange(new Request.Install(bundles).encode()), 0);
  }

  /** Sends a whole message, and returns the answer without its length. */
  public byte[] exchange(byte[] request) throws IOException {
    byte[] answer = send(request);
    if (deployment == null || !Messages.asksWhich(answer)) {
      return answer;
    }
    Messages.openAnswer(send(Messages.select(deployment)), 0);
    return send(request);
  }

  private byte[] send(byte[] request) throws IOException {
    socket.getOutputStream().write(request);
    DataInputStream input = new DataInputStream(socket.getInputStream());
    try {
      int size = input.readInt();
      int expected = size < 0 || size > Messages.SIZE_MAX ? 0 : size;
      byte[] message = input.readNBytes(expected);
      if (message.length < expected) {
        throw new EOFException();
      }
      return message;
    } catch (EOFException e) {
      throw new UnreachableException(
          "it closed the connection; is it a SecureKeeper client port?", e);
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
