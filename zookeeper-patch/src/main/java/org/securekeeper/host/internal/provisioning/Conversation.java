package org.securekeeper.host.internal.provisioning;

import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.host.internal.verified.OwnersOrders;
import org.securekeeper.host.internal.verified.VerifiedHistory;
import org.securekeeper.jni.Enclave;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Occupancy;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Recollection;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.SignedBundle;
import org.securekeeper.protocol.internal.messages.StatusReport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replica's side of one provisioning connection. Each challenge gets enclaves of its own, so
 * nobody's challenge disturbs the live ones. It is for one thread, and blocks, except where {@link
 * #isQuick} says otherwise.
 */
final class Conversation implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

  private final EnclaveFactory enclaves;
  private final KeysInForce inForce;
  private final Supplier<String> role;
  private final Supplier<Occupancy> occupancy;
  private final Supplier<@Nullable VerifiedHistory> history;
  private final Map<EnclaveKind, Enclave> challenged = new EnumMap<>(EnclaveKind.class);
  private @Nullable PerKind<Offer> offered;

  /** The serial in force when the owner asked for the deposit; null if it has not. */
  private volatile @Nullable Long recalled;

  Conversation(
      EnclaveFactory enclaves,
      KeysInForce inForce,
      Supplier<String> role,
      Supplier<Occupancy> occupancy,
      Supplier<@Nullable VerifiedHistory> history) {
    this.history = history;
    this.occupancy = occupancy;
    this.enclaves = enclaves;
    this.inForce = inForce;
    this.role = role;
  }

  /** Whether any thread can answer {@code message} at once, with no enclave and no file. */
  static boolean isQuick(byte[] message) {
    return Stream.of(
            new Request.Status(),
            new Request.CountClients(),
            new Request.Recall(),
            new Request.DescribeHistory())
        .map(Request::encode)
        .anyMatch(
            quick -> Arrays.equals(quick, Integer.BYTES, quick.length, message, 0, message.length));
  }

  /** The whole message that answers {@code message}. A failure is answered with its reason. */
  byte[] answer(byte[] message) {
    try {
      Request request = Request.decode(message);
      if (request instanceof Request.Challenge challenge) {
        return Offer.encode(offer(challenge));
      }
      if (request instanceof Request.Identify identify) {
        return inForce.folder().prove(identify.point(), requireOffers()).encode();
      }
      if (request instanceof Request.Recall) {
        recalled = inForce.serial();
        return new Recollection(Instant.now().getEpochSecond(), inForce.folder().deposit())
            .encode();
      }
      if (request instanceof Request.CountClients) {
        return occupancy.get().encode();
      }
      if (request instanceof Request.DescribeHistory) {
        return requireHistory().report().encode();
      }
      if (request instanceof Request.RaiseFloor order) {
        new OwnersOrders(requireHistory()).raiseFloor(order);
        return Messages.encode(Messages.OK, List.of());
      }
      if (request instanceof Request.Forget order) {
        new OwnersOrders(requireHistory()).forget(order);
        return Messages.encode(Messages.OK, List.of());
      }
      if (request instanceof Request.ReadArchive wanted) {
        return requireHistory().readArchive(wanted);
      }
      if (request instanceof Request.Install install) {
        install(install.bundles());
        return Messages.encode(Messages.OK, List.of());
      }
      return status().encode();
    } catch (IOException e) {
      LOG.warn("Refused a provisioning request: {}", e.getMessage());
      return Messages.refusal(String.valueOf(e.getMessage()));
    }
  }

  private VerifiedHistory requireHistory() throws RefusedException {
    VerifiedHistory verified = history.get();
    if (verified == null) {
      throw new RefusedException("it has no keys of a verified deployment");
    }
    verified.meetWitnesses();
    return verified;
  }

  private StatusReport status() {
    SealedKeys keys = inForce.keys();
    return new StatusReport(
        keys == null ? new Manifest(new byte[0]) : keys.manifest(),
        role.get(),
        enclaves.platform().images().platform(),
        enclaves.measurement(EnclaveKind.ENTRY));
  }

  private PerKind<Offer> offer(Request.Challenge challenge) throws IOException {
    if (!HexFormat.of().formatHex(challenge.deployment()).equals(inForce.deployment())
        || challenge.nonce().length != Format.CHALLENGE_NONCE_SIZE) {
      throw new RefusedException(
          "this replica belongs to another deployment, " + inForce.deployment());
    }
    close();
    SealedKeys keys = inForce.keys();
    for (EnclaveKind kind : EnclaveKind.values()) {
      challenged.put(
          kind,
          keys == null ? enclaves.empty(kind) : enclaves.loaded(kind, keys.bundles().get(kind)));
    }
    offered = enclaves.quoter().offers(PerKind.of(challenged), challenge);
    return offered;
  }

  private PerKind<Offer> requireOffers() throws RefusedException {
    if (offered == null) {
      throw new RefusedException(EnclaveError.STALE_CHALLENGE.text());
    }
    return offered;
  }

  private void install(PerKind<byte[]> bundles) throws IOException {
    requireOffers();
    try {
      PerKind<byte[]> sealed =
          PerKind.from(
              kind ->
                  Objects.requireNonNull(challenged.get(kind))
                      .call(FrameType.INSTALL, bundles.get(kind)));
      SignedBundle entry = SignedBundle.decode(bundles.get(EnclaveKind.ENTRY));
      inForce.adopt(new SealedKeys(entry.manifest(), sealed), entry.deposit(), recalled);
    } finally {
      close();
    }
  }

  /** Ends the enclaves of the last challenge. */
  @Override
  public void close() {
    challenged.values().forEach(Enclave::close);
    challenged.clear();
    offered = null;
  }
}
