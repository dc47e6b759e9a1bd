package org.securekeeper.host.internal.provisioning;

import java.io.IOException;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.securekeeper.host.internal.enclave.EnclaveFactory;
import org.securekeeper.jni.Enclave;
import org.securekeeper.protocol.EnclaveError;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.EnclaveKind;
import org.securekeeper.protocol.internal.Format;
import org.securekeeper.protocol.internal.Manifest;
import org.securekeeper.protocol.internal.PerKind;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;
import org.securekeeper.protocol.internal.failure.RefusedException;
import org.securekeeper.protocol.internal.messages.Messages;
import org.securekeeper.protocol.internal.messages.Offer;
import org.securekeeper.protocol.internal.messages.Request;
import org.securekeeper.protocol.internal.messages.SignedBundle;
import org.securekeeper.protocol.internal.messages.StatusReport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The replica's side of one provisioning connection. Each challenge gets enclaves of its own, so
 * nobody's challenge disturbs the live ones. It is for one thread, and blocks.
 */
final class Conversation implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

  private final EnclaveFactory enclaves;
  private final KeysInForce inForce;
  private final Supplier<String> role;
  private final Map<EnclaveKind, Enclave> challenged = new EnumMap<>(EnclaveKind.class);

  Conversation(EnclaveFactory enclaves, KeysInForce inForce, Supplier<String> role) {
    this.enclaves = enclaves;
    this.inForce = inForce;
    this.role = role;
  }

  /** The whole message that answers {@code message}. A failure is answered with its reason. */
  byte[] answer(byte[] message) {
    try {
      Request request = Request.decode(message);
      if (request instanceof Request.Challenge challenge) {
        return Offer.encode(offer(challenge));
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
    byte[] body =
        new WireWriter()
            .bytes(challenge.deployment())
            .bytes(challenge.nonce())
            .bytes(enclaves.platform().reportTarget())
            .toBytes();
    return PerKind.from(
        kind -> {
          Enclave enclave =
              keys == null ? enclaves.empty(kind) : enclaves.loaded(kind, keys.bundles().get(kind));
          challenged.put(kind, enclave);
          WireReader answer = new WireReader(enclave.call(FrameType.CHALLENGE, body));
          return new Offer(answer.sized(), enclaves.platform().evidence(answer.rest()));
        });
  }

  private void install(PerKind<byte[]> bundles) throws IOException {
    if (challenged.size() != PerKind.COUNT) {
      throw new RefusedException(EnclaveError.STALE_CHALLENGE.text());
    }
    try {
      PerKind<byte[]> sealed =
          PerKind.from(
              kind ->
                  Objects.requireNonNull(challenged.get(kind))
                      .call(FrameType.INSTALL, bundles.get(kind)));
      Manifest manifest = SignedBundle.decode(bundles.get(EnclaveKind.ENTRY)).manifest();
      inForce.adopt(new SealedKeys(manifest, sealed));
    } finally {
      close();
    }
  }

  /** Ends the enclaves of the last challenge. */
  @Override
  public void close() {
    challenged.values().forEach(Enclave::close);
    challenged.clear();
  }
}
