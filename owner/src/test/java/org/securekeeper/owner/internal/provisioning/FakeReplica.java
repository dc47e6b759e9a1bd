package org.securekeeper.owner.internal.provisioning;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.attest.Role;
import org.securekeeper.attest.TestEvidence;
import org.securekeeper.owner.internal.MemoryOwner;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.messages.MachineProof;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Recollection;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.SignedBundle;
import org.securekeeper.protocol.internal.messages.StatusReport;

/** Speaks the provisioning protocol on loopback, with VIRTUAL evidence and no enclave. */
final class FakeReplica implements AutoCloseable {
  /** The bundles that reached it, even those that it refused. */
  final List<PerKind<SignedBundle>> received = new CopyOnWriteArrayList<>();

  volatile Manifest inForce = new Manifest(new byte[0]);
  volatile String measurement = MemoryOwner.APPROVED;
  volatile boolean refusesBundles;
  volatile boolean ofRelease1;
  volatile boolean knowsNoLapses;
  volatile Occupancy occupancy = new Occupancy(0, 4);
  volatile byte[] deposit = new byte[0];
  volatile byte[] machineSecret = Crypto.random(32);
  volatile Supplier<Instant> clock = Instant::now;

  /** Makes the evidence for some claims. */
  volatile UnaryOperator<byte[]> evidence =
      claims ->
          TestEvidence.virtual(HexFormat.of().parseHex(measurement), Claims.reportData(claims));

  /** Changes which offers the machine vouches for. */
  volatile UnaryOperator<PerKind<Offer>> vouched = offers -> offers;

  /** May throw, to hang up. */
  volatile Step afterReceiving = () -> {};

  interface Step {
    void run() throws IOException;
  }

  private PerKind<Offer> offered;

  /** Changes what the counter enclave claims. The entry enclave, which comes first, is honest. */
  volatile UnaryOperator<Claims> lie = claims -> claims;

  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final CompletableFuture<Void> serving;

  FakeReplica() throws IOException {
    serving = CompletableFuture.runAsync(this::serve, task -> new Thread(task).start());
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  Manifest manifest(int bundle) {
    return received.get(bundle).get(EnclaveKind.ENTRY).manifest();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket socket = listener.accept()) {
        var input = new DataInputStream(socket.getInputStream());
        input.skipNBytes(Integer.BYTES);
        while (true) {
          socket.getOutputStream().write(answer(Request.decode(input.readNBytes(input.readInt()))));
        }
      } catch (IOException | GeneralSecurityException conversationOver) {
        // The owner has hung up, or the test has ended.
      }
    }
  }

  private byte[] answer(Request request) throws IOException, GeneralSecurityException {
    if (request instanceof Request.Challenge challenge) {
      offered = PerKind.from(kind -> offer(kind, challenge));
      return Offer.encode(offered);
    }
    if (ofRelease1 && (request instanceof Request.Recall || request instanceof Request.Identify)) {
      return Messages.refusal("the request is not one of the provisioning protocol");
    }
    if (request instanceof Request.CountClients && !ofRelease1) {
      return occupancy.encode();
    }
    if (request instanceof Request.Recall) {
      return new Recollection(clock.get().getEpochSecond(), deposit).encode();
    }
    if (request instanceof Request.Identify identify) {
      byte[] machine = new byte[32];
      byte[] agreed = new byte[32];
      X25519.generatePublicKey(machineSecret, 0, machine, 0);
      X25519.calculateAgreement(machineSecret, 0, identify.point(), 0, agreed, 0);
      return MachineProof.of(machine, agreed, vouched.apply(offered)).encode();
    }
    if (request instanceof Request.Install install) {
      received.add(PerKind.from(kind -> SignedBundle.decode(install.bundles().get(kind))));
      afterReceiving.run();
      if (refusesBundles) {
        return Messages.refusal("the disk is full");
      }
      if (lacksRevocation(manifest(received.size() - 1))) {
        return Messages.refusal("the bundle lacks a revocation");
      }
      inForce = manifest(received.size() - 1);
      deposit =
          ofRelease1 ? deposit : received.get(received.size() - 1).get(EnclaveKind.ENTRY).deposit();
      return Messages.encode(Messages.OK, List.of());
    }
    return new StatusReport(inForce, "leader", "VIRTUAL", new byte[32]).encode();
  }

  /** As an enclave judges it. */
  private boolean lacksRevocation(Manifest next) {
    Set<String> kept = new HashSet<>(next.revokedKeys());
    Map<String, Long> until = knowsNoLapses || ofRelease1 ? Map.of() : inForce.revokedUntil();
    long now = next.time();
    return inForce.revokedKeys().stream()
        .anyMatch(key -> !kept.contains(key) && until.getOrDefault(key, Long.MAX_VALUE) >= now);
  }

  private Offer offer(EnclaveKind kind, Request.Challenge challenge)
      throws GeneralSecurityException {
    byte[] point = P256.encode(Crypto.newP256().getPublic());
    var honest =
        new Claims(
            Role.valueOf(kind.name()), challenge.deployment(), challenge.nonce(), point, point);
    byte[] claims = (kind == EnclaveKind.COUNTER ? lie.apply(honest) : honest).encode();
    return new Offer(claims, evidence.apply(claims));
  }

  /** A closed listener takes connections until the thread that waits on it has woken. */
  @Override
  public void close() throws IOException {
    listener.close();
    serving.join();
  }
}
