package org.securekeeper.lying;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.server.DataNode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.securekeeper.history.internal.ledger.Voucher;
import org.securekeeper.jni.Images.Kind;
import org.securekeeper.kit.Pki;
import org.securekeeper.lying.Connection.Stored;
import org.securekeeper.protocol.internal.WireWriter;

/**
 * What each test of a verified deployment starts with: an entry enclave, a replica with its ledger,
 * three witnesses, and a client with a session.
 */
abstract class VerifiedHost {
  static final String A = LyingHost.A;
  static final String B = LyingHost.B;
  static final String OLD = Host.CANARY + " old";
  static final String NEW = Host.CANARY + " new";
  static final String OK = Client.OK;
  static final String UNVOUCHED = "closed LIE_ANSWER";
  static final String UNWITNESSED = "closed LIE_UNWITNESSED";

  interface Request {
    Asked of(Client client) throws Exception;
  }

  interface Lie {
    Reply insteadOf(Reply truth) throws Exception;
  }

  Host host;
  Witnesses witnesses;
  Replica replica;
  Host.Box entry;
  byte[] firstSealed;
  Pki alice;
  Client client;

  private SSLContext asAlice;
  private int connections;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    host = new Host(folder);
    witnesses = new Witnesses(host.owner.beginEra(folder));
    replica = new Replica(host);
    entry = host.empty(Kind.ENTRY);
    firstSealed = entry.provision(host.owner);
    alice = host.certificate("alice");
    asAlice = host.tls(alice);
    client = connect();
  }

  @AfterEach
  void noSecretLeftAnEnclave() throws IOException {
    witnesses.close();
    host.close();
  }

  static Op create(String path, String data, CreateMode mode) {
    return Op.create(path, data.getBytes(UTF_8), OPEN_ACL_UNSAFE, mode);
  }

  static Op create(String path, String data) {
    return create(path, data, CreateMode.PERSISTENT);
  }

  static Op set(String path, String data, int version) {
    return Op.setData(path, data.getBytes(UTF_8), version);
  }

  /** A connection after its handshake, before which the host gave {@code enclave} the greeting. */
  Connection greet(Host.Box enclave, SSLContext tls, Voucher greeting) throws IOException {
    byte[] plain = Connection.settings(host.clock);
    byte[] settings =
        new WireWriter()
            .bytes(Arrays.copyOf(plain, Long.BYTES))
            .sized(greeting.bytes())
            .bytes(Arrays.copyOfRange(plain, Long.BYTES, plain.length))
            .toBytes();
    return new Connection(enclave, connections++, tls, settings).shakeHands();
  }

  /** Alice has asked for a new session. */
  Client dial(Host.Box enclave, Voucher greeting) throws IOException {
    return new Client(greet(enclave, asAlice, greeting), 100 + connections, null);
  }

  Client dial(Replica at) throws IOException {
    return dial(entry, at.vouch());
  }

  /** The client of {@code former} has asked to resume its session on a new connection. */
  Client redial(Replica at, Client former) throws IOException {
    return new Client(greet(entry, asAlice, at.vouch()), former.session, former.password);
  }

  /** From now on {@link #entry} has that policy, and {@link #client} is connected to it. */
  void putInForce(String policy) throws Exception {
    host.owner.state = host.owner.state.withPolicy(policy).switchingWrites();
    entry = host.provisioned(Kind.ENTRY);
    client = connect();
  }

  Client connectAs(String name) throws Exception {
    Connection connection = greet(entry, host.tls(host.certificate(name)), replica.vouch());
    return admit(replica, new Client(connection, 100 + connections, null));
  }

  /** Honestly answers a connect request. */
  Client admit(Replica at, Client dialled) throws Exception {
    assertThat(dialled.gets(witnessed(at, at.open(dialled)))).isEqualTo(OK);
    return dialled;
  }

  Client connect() throws Exception {
    return admit(replica, dial(replica));
  }

  /** With the anchors that two witnesses give for the whole history of {@code at}. */
  Reply witnessed(Replica at, Reply reply) throws IOException {
    return reply.anchoredBy(witnesses.anchor(at, 0, 1));
  }

  /** The honest reply to a read. */
  Reply looked(Asked read) throws Exception {
    return witnessed(replica, replica.look(read));
  }

  /** The honest reply to a write that succeeds. */
  Reply committed(Asked write) throws Exception {
    return witnessed(replica, replica.succeed(write));
  }

  /** What the client of {@code read} makes of the honest reply. */
  String serve(Asked read) throws Exception {
    return read.gets(looked(read));
  }

  /** Honestly commits and acknowledges a write of {@link #client}. Returns what the host keeps. */
  Stored write(Op operation) throws Exception {
    Asked asked = client.ask(operation);
    Reply reply = committed(asked);
    assertThat(asked.gets(reply)).isIn(OK, operation.getPath());
    DataNode node = replica.tree.getNode(asked.path());
    return new Stored(asked.path(), node == null ? null : node.getData());
  }

  /**
   * The client reads twice. It gets {@code truth} from the honest reply, and nothing from the lie,
   * which leaves it with a new session.
   */
  void assertCaught(Request read, String truth, Lie lie) throws Exception {
    assertThat(serve(read.of(client))).isEqualTo(truth);
    Asked again = read.of(client);
    assertThat(again.gets(lie.insteadOf(looked(again)))).isEqualTo(UNVOUCHED);
    client = connect();
  }
}
