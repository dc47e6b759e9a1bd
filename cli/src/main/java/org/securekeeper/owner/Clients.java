package org.securekeeper.owner;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.HexFormat;
import java.util.function.Predicate;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.securekeeper.host.SafeFiles;
import org.securekeeper.jni.Images;
import org.securekeeper.owner.State.Client;

/** Issues and revokes the certificates of clients. */
public final class Clients {
  private Clients() {}

  public static void add(
      OwnerFolder owner, Secrets secrets, String name, Duration lifetime, Path out)
      throws IOException, GeneralSecurityException {
    if (!name.matches("\\P{Cc}{1,64}")) {
      throw new IOException("A client's name needs 1 to 64 characters, none of them a control.");
    }
    byte[] caKey = secrets.clientCaKey();
    if (caKey == null) {
      throw new IOException(
          "This folder has no key of the client CA. Have your own CA issue the certificate.");
    }
    SafeFiles.requireEmpty(out);
    State state = owner.state();
    KeyPair pair = Crypto.newP256();
    X509Certificate certificate =
        new Authority(Pem.certificate(state.clientCas.get(0)), Pem.privateKey(caKey))
            .certifyClient(name, pair.getPublic(), lifetime);
    state.clients.add(entry(name, certificate));
    owner.save(); // first, so that no certificate exists that could not be revoked by its name
    ClientFolder.write(out, certificate, pair.getPrivate(), Pem.certificate(state.serverCa));
  }

  /** Revokes every key that was issued under {@code name}. */
  public static void revoke(State state, String name) throws IOException {
    if (state.clients.stream().noneMatch(client -> client.name().equals(name))) {
      throw new IOException(
          "There is no client " + name + ". For a certificate of your own CA, use --cert FILE.");
    }
    revoke(state, client -> client.name().equals(name));
  }

  public static void revoke(State state, X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    Client named = entry(certificate.getSubjectX500Principal().getName(), certificate);
    Predicate<Client> sameKey = client -> client.keyHash().equals(named.keyHash());
    if (state.clients.stream().noneMatch(sameKey)) {
      state.clients.add(named);
    }
    revoke(state, sameKey);
  }

  /**
   * A host can keep an enclave on the old bundle for the client, so later writes need a new key.
   */
  private static void revoke(State state, Predicate<Client> which) {
    if (state.clients.stream().anyMatch(which.and(client -> !client.revoked()))) {
      state.clients.replaceAll(
          c -> which.test(c) ? new Client(c.name(), c.keyHash(), c.expires(), true) : c);
      state.stageNewKey();
    }
  }

  /** The enclave hashes the key as the certificate spells it, which the JDK would normalize. */
  private static Client entry(String name, X509Certificate certificate)
      throws IOException, GeneralSecurityException {
    byte[] key = new JcaX509CertificateHolder(certificate).getSubjectPublicKeyInfo().getEncoded();
    String keyHash = HexFormat.of().formatHex(Images.sha256(key));
    return new Client(name, keyHash, certificate.getNotAfter().toInstant().getEpochSecond(), false);
  }
}
