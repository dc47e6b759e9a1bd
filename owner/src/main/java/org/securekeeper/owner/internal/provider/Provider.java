package org.securekeeper.owner.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.List;
import org.securekeeper.history.internal.tenants.Amounts;
import org.securekeeper.history.internal.tenants.Mounts;
import org.securekeeper.history.internal.tenants.Order;
import org.securekeeper.history.internal.tenants.TenantReport;
import org.securekeeper.history.internal.tenants.Terms;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.offline.Arrival;
import org.securekeeper.protocol.internal.Ownership;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.failure.UnreachableException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.ProviderMessages;

/**
 * The provider's end of {@link ProviderMessages}: the orders to one replica of a shared ensemble.
 */
public final class Provider implements AutoCloseable {
  private static final int CONNECT_MILLIS = 5000;

  /** Longer than a replica waits for its ensemble. */
  private static final int ANSWER_MILLIS = 75_000;

  private final Socket socket = new Socket();
  private final InetSocketAddress address;
  private final byte[] token;
  private final byte[] nonce;
  private long requests;

  public Provider(InetSocketAddress address, byte[] token) throws IOException {
    this.address = address;
    this.token = token;
    try {
      socket.connect(address, CONNECT_MILLIS);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(ANSWER_MILLIS);
      nonce = exchange(new WireWriter().u32(ProviderMessages.MAGIC).toBytes());
    } catch (IOException e) {
      close();
      throw new UnreachableException(
          "Cannot reach the replica on port %d: %s. Does it run?"
              .formatted(address.getPort(), e.getMessage()),
          e);
    }
  }

  /** By name. */
  public List<TenantReport> list() throws IOException {
    return TenantReport.decode(ask(new byte[0]));
  }

  public TenantReport named(String name) throws IOException {
    List<TenantReport> all = list();
    return all.stream()
        .filter(one -> one.terms().name().equals(name))
        .findAny()
        .orElseThrow(
            () -> TenantReport.unknown(name, all.stream().map(one -> one.terms().name()).toList()));
  }

  /** {@code deployment} is in hex, and {@code port} is 0 for none. */
  public void add(String name, String deployment, int port, Amounts limits) throws IOException {
    var terms = new Terms(Terms.requireName(name), new Ownership(deployment, 1), port, limits);
    ask(new Order.Add(terms, Crypto.random(Order.SECRET_SIZE)).encode());
  }

  /** As {@link Order.Change}. */
  public void change(String name, int port, Amounts limits) throws IOException {
    ask(new Order.Change(name, port, limits).encode());
  }

  public void remove(TenantReport tenant) throws IOException {
    ask(new Order.Remove(tenant.number()).encode());
  }

  /** Replaces the tenant's tree in one step, once all of the new one has reached the replicas. */
  public void load(TenantReport tenant, Arrival data) throws IOException {
    for (int i = 0; i < data.pieces().size(); i++) {
      ask(new Order.Piece(tenant.number(), i, data.pieces().get(i)).encode());
    }
    byte[] secret = Crypto.random(Order.SECRET_SIZE);
    ask(
        new Order.Load(
                tenant.number(), Mounts.hashOf(data.pieces()), data.keySet(), data.zxid(), secret)
            .encode());
  }

  private byte[] ask(byte[] order) throws IOException {
    byte[] proof = ProviderMessages.proof(token, nonce, requests++, order);
    try {
      return exchange(
          new WireWriter().u32(proof.length + order.length).bytes(proof).bytes(order).toBytes());
    } catch (SocketException | SocketTimeoutException | EOFException e) {
      throw new UnreachableException(
          "The replica on port %d has not answered. See with 'tenant list' whether anything took effect."
              .formatted(address.getPort()),
          e);
    }
  }

  private byte[] exchange(byte[] request) throws IOException {
    socket.getOutputStream().write(request);
    DataInputStream input = new DataInputStream(socket.getInputStream());
    int size = input.readInt();
    byte[] answer = input.readNBytes(size < 0 || size > Messages.SIZE_MAX ? 0 : size);
    List<byte[]> values = Messages.values(answer);
    if (Messages.verb(values).equals(Messages.REFUSED) && values.size() == 2) {
      throw new RefusedException(new String(values.get(1), UTF_8));
    }
    return Messages.openAnswer(answer, 1).get(0);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
