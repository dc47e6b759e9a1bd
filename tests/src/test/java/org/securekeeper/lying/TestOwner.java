package org.securekeeper.lying;

import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.zookeeper.server.DataTree;
import org.securekeeper.attest.Claims;
import org.securekeeper.attest.P256;
import org.securekeeper.client.TrustedWitnesses;
import org.securekeeper.client.internal.receipt.Note;
import org.securekeeper.history.internal.ledger.Checkpoint;
import org.securekeeper.history.internal.ledger.Intent;
import org.securekeeper.history.internal.ledger.Seal;
import org.securekeeper.jni.Cipher;
import org.securekeeper.jni.Images;
import org.securekeeper.jni.internal.LedgerCode;
import org.securekeeper.kit.Product;
import org.securekeeper.owner.Secrets;
import org.securekeeper.owner.internal.crypto.Crypto;
import org.securekeeper.owner.internal.crypto.StorageKeys;
import org.securekeeper.owner.internal.folder.OwnerFolder;
import org.securekeeper.owner.internal.provisioning.Bundle;
import org.securekeeper.owner.internal.provisioning.KeyFields;
import org.securekeeper.owner.internal.state.OwnerState;
import org.securekeeper.owner.internal.state.Witnessing;
import org.securekeeper.owner.internal.witness.Mandate;
import org.securekeeper.owner.internal.witness.NextTerm;
import org.securekeeper.owner.internal.witness.WitnessList;
import org.securekeeper.protocol.FrameType;
import org.securekeeper.protocol.internal.BundleField;
import org.securekeeper.protocol.internal.Fields;
import org.securekeeper.protocol.internal.MacPurpose;
import org.securekeeper.protocol.internal.WireReader;
import org.securekeeper.protocol.internal.WireWriter;

/** An owner that deals with enclaves directly, with no replica between. */
final class TestOwner {
  OwnerState state;
  final Path serverCa;

  /** The time of the next bundle. */
  Instant now = Instant.now();

  /** Every storage key that a bundle has held. */
  final List<byte[]> keys = new ArrayList<>();

  private final Secrets secrets;

  TestOwner(Path folder, X509Certificate clientCa) throws Exception {
    OwnerFolder.create(
        folder, new OwnerFolder.Options(null, true, Set.of(), List.of(clientCa), null));
    try (OwnerFolder owner = OwnerFolder.open(folder)) {
      state = owner.state();
      secrets = owner.secrets(null);
      serverCa = owner.publish(state.serverCa());
    }
  }

  /** Starts a verified era from an empty tree. Returns the folders of its three witnesses. */
  List<Path> beginEra(Path parent) throws Exception {
    List<String> addresses = List.of("127.0.0.1:1", "127.0.0.1:2", "127.0.0.1:3");
    NextTerm term = NextTerm.plan(Witnessing.NONE, List.of(), addresses, parent);
    List<Path> folders = List.copyOf(term.folders(state.witnessing()).values());
    Checkpoint first = Checkpoint.first(state.keys().newestKey(), 0, Crypto.random(32));
    Fields fields = new KeyFields(state, secrets).ofLedger(state.keys().keySet(), first.head());
    Images images = Images.in(Product.DIST.resolve("lib/native"));
    try (LedgerCode ledger = new LedgerCode(images, fields.toBytes())) {
      ledger.call(FrameType.RECORDS, Replica.records(new DataTree()));
      state = term.beginEra(state, secrets, new Seal(first, ledger.seal(first.encode())));
    }
    keys.add(historyKey());
    keys.add(termKey());
    return folders;
  }

  byte[] termKey() {
    return new StorageKeys(secrets, state.deployment()).term(state.witnessing().salt());
  }

  private byte[] historyKey() {
    return new StorageKeys(secrets, state.deployment()).history(state.era().checkpoint().head());
  }

  /** The order to raise the floor to the newest key. */
  Intent floor() throws Exception {
    return signed(Intent.floorHead(state.keys().newestKey()));
  }

  /** The order to forget what was replaced at a stored path up to {@code zxid}. */
  Intent purge(String path, long zxid) {
    return signed(Intent.forgetHead(state.keys().newestKey(), zxid, 0, path));
  }

  /** What a replica shows the witnesses to have a checkpoint signed. */
  byte[] mandate() throws IOException {
    return Mandate.of(new StorageKeys(secrets, state.deployment()), 1).seal(termKey());
  }

  /** As an audit does. */
  Note open(byte[] note) throws IOException {
    try (Cipher cipher =
        new Cipher(
            Images.in(Product.DIST.resolve("lib/native")),
            new KeyFields(state, secrets).offline(1, now).toBytes())) {
      return Note.parse(cipher.openNote(note));
    }
  }

  TrustedWitnesses witnessList() throws IOException {
    return TrustedWitnesses.parse(WitnessList.of(state, secrets));
  }

  private Intent signed(byte[] head) {
    byte[] mac = Crypto.chain(historyKey(), head, MacPurpose.INTENT);
    return Intent.of(new WireWriter().bytes(head).bytes(mac).toBytes());
  }

  /** What a CHALLENGE frame carries. */
  byte[] challenge(byte[] reportTarget) {
    return new WireWriter()
        .bytes(state.deployment())
        .bytes(Crypto.random(32))
        .bytes(reportTarget)
        .toBytes();
  }

  /** The next bundle, for the enclave that gave {@code answer} to a challenge. */
  Bundle bundle(byte[] answer) throws Exception {
    return bundle(answer, secrets);
  }

  /** The same, but signed with the key of {@code signer}. */
  Bundle forgedBy(TestOwner signer, byte[] answer) throws Exception {
    return bundle(
        answer,
        new Secrets(secrets.root(), signer.secrets.signingKey(), secrets.serverCaKey(), null));
  }

  private Bundle bundle(byte[] answer, Secrets with) throws Exception {
    Claims claims = Claims.parse(new WireReader(answer).sized());
    state = state.withNextSerial();
    X509Certificate certificate =
        state
            .serverCa()
            .open(state.deployment(), secrets)
            .certifyEnclave(
                P256.decode(claims.tlsKey()),
                List.of("localhost"),
                new byte[1],
                Instant.now(),
                Duration.ofDays(1));
    Bundle bundle =
        new Bundle(state, with, claims, new byte[0], now)
            .withServer(state, certificate.getEncoded());
    for (BundleField tag :
        List.of(
            BundleField.NAME_KEY,
            BundleField.ROOT_SIV,
            BundleField.SEQUENCE_KEY,
            BundleField.PAYLOAD_KEY)) {
      keys.addAll(Fields.all(bundle.secrets(), tag.code()));
    }
    return bundle;
  }
}
